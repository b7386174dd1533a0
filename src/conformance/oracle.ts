/** The model that says what an adapter should reply. */
import { type Model, model } from "../../models/model.ts";

/** The model without its history and invariants, which no reply depends on. */
export const oracle: Model = { ...model, invariants: [], observations: [] };
