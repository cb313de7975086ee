<?php

// The block, the shortcode and the list under each post. Each is an empty slot that the
// tag fills, so the page is the same for everyone, and can be cached.

declare(strict_types=1);

namespace Usher;

// These pass to the slot as data attributes of the same name.
const SLOT_OPTIONS = ['limit', 'filter', 'category', 'prefix', 'pages', 'name'];

/** @param array<string, string|int> $options */
function slot(array $options, string $wrapper = 'class="wp-block-usher-list"'): string
{
    if (!configured() || is_feed() || wp_doing_cron() || doing_filter('get_the_excerpt')) {
        return '';
    }
    $attributes = ['usher' => ($options['list'] ?? '') ?: 'recommendations'];
    $attributes += array_filter(wp_array_slice_assoc($options, SLOT_OPTIONS));
    foreach ($attributes as $name => $value) {
        $wrapper .= sprintf(' data-%s="%s"', $name, esc_attr((string) $value));
    }
    $heading = empty($options['heading']) ? '' : '<h2>' . esc_html($options['heading']) . '</h2>';
    return "<aside $wrapper hidden>$heading</aside>";
}

/** @param array<string, string|int> $attributes */
function block(array $attributes): string
{
    return slot($attributes, get_block_wrapper_attributes());
}

/** @param array<string, string>|string $attributes */
function shortcode(array|string $attributes, ?string $content = ''): string
{
    if (isset($attributes['slot'])) { // a campaign's, with what it shows until one fills it
        $own = do_shortcode((string) $content);
        return sprintf('<div data-usher-slot="%s">%s</div>', esc_attr($attributes['slot']), $own);
    }
    return slot((array) $attributes);
}

function append_list(?string $content): ?string
{
    $own_page = is_singular(post_types() ?: ['']) && !is_page() && get_the_ID() === get_queried_object_id();
    if (setting('list') === '' || !$own_page || str_contains((string) $content, 'data-usher=')) {
        return $content;
    }
    return $content . slot(['list' => setting('list'), 'heading' => setting('heading')]);
}
