// All the script that the bank needs beside the tag.

// The bank remembers the answer to its banner, and passes it on.
(window.usherCalls ||= []).push(["consent", document.documentElement.dataset.consent === "yes"]);

// The demo's bar says what Usher made of this view.
addEventListener("usher:answer", (event) => {
  const { held_out: heldOut, segment } = /** @type {CustomEvent<Usher.Answer>} */ (event).detail;
  const verdict = document.getElementById("verdict");
  if (!verdict) return;
  if (heldOut) verdict.textContent = "This browser is in the hold-out, which gets the plain site. Pick a customer.";
  else if (segment) verdict.textContent = "Segment: " + segment.name;
});
