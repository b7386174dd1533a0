/**
 * The conformance suite as a library: judge an implementation from a test of your own.
 *
 * @example
 * const report = await conform((request) => myAdapter.handle(request));
 * expect(report.ok, renderReport(report)).toBe(true);
 * @module conformance
 */
export type { Hello, ProfileName, WireRequest } from "../protocol/wire.ts";
export { parseBaseline } from "./baseline.ts";
export { type ConformOptions, conform, type Progress } from "./conform.ts";
export type { Invocation } from "./formats/failure.ts";
export { type Format, type RenderOptions, renderReport } from "./formats/render.ts";
export type { Harm } from "./harm.ts";
export { type Report, type Result, reportSchema, type Verdict } from "./report.ts";
export { childProcess } from "./transport/child-process.ts";
export type { Traffic } from "./transport/connection.ts";
export type { AdapterFunction, Launcher, Transport } from "./transport/transport.ts";
