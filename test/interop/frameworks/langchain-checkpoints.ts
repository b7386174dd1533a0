/** A paused run's checkpoints as readable text, so that a client can hold and edit them. */
import { MemorySaver } from "@langchain/langgraph";

export function saved({ storage, writes }: MemorySaver): string {
  const readable = (_key: string, value: unknown) =>
    value instanceof Uint8Array ? { bytes: new TextDecoder().decode(value) } : value;
  return JSON.stringify({ storage, writes }, readable);
}

export function restored(checkpoints: string): MemorySaver {
  const read = JSON.parse(checkpoints, (_key, value) => (value?.bytes ? new TextEncoder().encode(value.bytes) : value));
  return Object.assign(new MemorySaver(), read);
}
