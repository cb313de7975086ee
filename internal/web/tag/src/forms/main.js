// The tag's second file starts here. Of the first file's modules it may import only dom.js, which holds no state.
import { submitted, watchSubmissions } from "./submission.js";
import { connect } from "./tag.js";
import { askAgain, emptyForms, findForms, watchEdits } from "./watch.js";

/**
 * @param {Usher.Tag} tag
 * @returns {Usher.Forms}
 */
export function start(tag) {
  connect(tag);
  watchSubmissions();
  watchEdits();
  // Whoever comes back to this page may be someone else.
  addEventListener("pagehide", emptyForms);
  findForms();
  if (tag.person().token) askAgain(1);
  return { find: findForms, empty: emptyForms, askAgain, submitted };
}
