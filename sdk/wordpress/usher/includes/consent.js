// Passes consent from the WP Consent API on to Usher's tag.
{
  const category = document.currentScript?.dataset.category ?? "";
  const tell = (/** @type {boolean} */ given) => (window.usherCalls ||= []).push(["consent", given]);
  const ask = () => {
    // Until a banner has set a consent type, wp_has_consent says yes to everything.
    const type = window.wp_consent_type ?? (window.waitfor_consent_hook ? "" : window.wp_fallback_consent_type);
    if (type && window.wp_has_consent) tell(window.wp_has_consent(category));
  };
  document.addEventListener("DOMContentLoaded", ask);
  document.addEventListener("wp_consent_type_defined", ask);
  document.addEventListener("wp_listen_for_consent_change", ({ detail }) => {
    if (detail[category]) tell(detail[category] === "allow");
  });
}
