// The block as the editor shows it. The list differs by reader, so this calls nobody.
{
  const { InspectorControls, useBlockProps } = window.wp.blockEditor;
  const { PanelBody, Placeholder, RangeControl, TextControl } = window.wp.components;
  const { createElement } = window.wp.element;
  const { __, sprintf } = window.wp.i18n;

  window.wp.blocks.registerBlockType("usher/list", {
    edit({ attributes, setAttributes }) {
      /** @type {(name: keyof ListBlock, label: string, help?: string) => Record<string, unknown>} */
      const field = (name, label, help) => ({ label, help, value: attributes[name], onChange: (/** @type {string | number} */ value) => setAttributes({ [name]: value }) });
      const controls = [
        createElement(TextControl, field("list", __("List", "usher"), __("recommendations, for_you, similar, together, trending, popular, new, recent, or one of your own", "usher"))),
        createElement(TextControl, field("heading", __("Heading", "usher"))),
        createElement(RangeControl, { ...field("limit", __("Entries", "usher")), min: 1, max: 20 }),
        createElement(TextControl, field("category", __("Only from the category", "usher"))),
        createElement(TextControl, field("filter", __("Filter", "usher"), __("For example, age < 30 keeps the posts of the last 30 days.", "usher"))),
      ];
      return createElement(
        "div",
        useBlockProps(),
        createElement(InspectorControls, null, createElement(PanelBody, { title: __("Settings", "usher") }, ...controls)),
        createElement(Placeholder, {
          icon: "list-view",
          label: attributes.heading || __("Usher list", "usher"),
          instructions: sprintf(__('Readers see up to %1$d entries of the list "%2$s" here.', "usher"), attributes.limit, attributes.list),
        }),
      );
    },
  });
}
