// What the plug-in's scripts use of WordPress and of the WP Consent API.
import type { ComponentType, createElement, ReactElement } from "react";
import "../js/src/tag.js";

declare global {
  interface ListBlock {
    list: string;
    heading: string;
    limit: number;
    category: string;
    filter: string;
  }

  interface Window {
    wp: {
      blocks: {
        registerBlockType(name: string, block: { edit(props: { attributes: ListBlock; setAttributes(changes: Partial<ListBlock>): void }): ReactElement }): void;
      };
      blockEditor: { InspectorControls: ComponentType; useBlockProps(): object };
      components: Record<"PanelBody" | "Placeholder" | "RangeControl" | "TextControl", ComponentType<Record<string, unknown>>>;
      element: { createElement: typeof createElement };
      i18n: { __(text: string, domain: string): string; sprintf(format: string, ...values: (string | number)[]): string };
    };
    wp_has_consent?(category: string): boolean;
    wp_consent_type?: string;
    wp_fallback_consent_type?: string;
    waitfor_consent_hook?: string | boolean;
  }

  interface DocumentEventMap {
    wp_listen_for_consent_change: CustomEvent<Record<string, "allow" | "deny" | undefined>>;
  }
}
