/** A server's name, where the user gives none. It is shown in prompts and stored, and a command line can hold a password. */
import { createHmac } from "node:crypto";
import { shellWord } from "../protocol/escape.ts";

/** The words that can be shown: an option's name, a path, a script, and a package that is scoped or names itself a server. */
const plainWords = [
  /^(-[a-z]|--[a-z-]+)$/,
  /^(\.{1,2}|~|\/[a-z]+|\/Users)(\/[\w.@ -]*)*$/,
  /^[\w./-]+\.([cm]?js|ts|py|jar)$/,
  /^(@[\w.-]+\/[\w.-]+|([a-z]+[-/])*(mcp|server)([-/][a-z]+)*)(@[\w.]+)?$/,
];

/**
 * The command line, with "…" for each word that could be a credential. A keyed digest then stands for those words, so
 * that two command lines are never one Host.
 */
export function defaultName(command: readonly string[], salt: () => string): string {
  const words = command.map((word, place) => {
    return place === 0 || plainWords.some((plain) => plain.test(word)) ? shellWord(word) : undefined;
  });
  const shown = words.map((word) => word ?? "…").join(" ");
  if (!words.includes(undefined)) return shown;
  return `${shown} #${createHmac("sha256", salt()).update(JSON.stringify(command)).digest("hex").slice(0, 16)}`;
}
