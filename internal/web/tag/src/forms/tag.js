/** @type {Usher.Tag} What the tag's first file lends to this one. */
export let tag;

/** @param {Usher.Tag} lent */
export const connect = (lent) => (tag = lent);
