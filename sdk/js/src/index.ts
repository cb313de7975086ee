export { Usher, type Options } from "./client.js";
export { signToken } from "./token.js";
export { UsherError } from "./transport.js";
export type * from "./types.js";
