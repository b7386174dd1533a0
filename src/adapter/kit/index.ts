/**
 * The kit for putting an approval gate before `countersign conform`. You write `start`, `call` and `answer`, and it
 * does the rest of the wire protocol.
 *
 * @module
 */
export type {
  GateCall as Call,
  GatePrincipal as Principal,
  GateRecord as StoredRecord,
} from "../../protocol/gate-wire.ts";
export {
  type Adapter,
  type Answer,
  type AnswerTo,
  type Asked,
  type Delivery,
  type Login,
  type Recipe,
  type Resumed,
  type Turn,
  Unsupported,
} from "./adapter.ts";
export type { Application, Tool } from "./application.ts";
export { inProcessAdapter, serveAdapter } from "./requests.ts";
