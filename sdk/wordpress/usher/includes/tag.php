<?php

// The tag, its consent, and the address that tells it who is signed in.

declare(strict_types=1);

namespace Usher;

// It runs the tag only once that has arrived, so a page's load event never waits for Usher.
const LOADER = '(u=>fetch(u).then(r=>r.blob()).then(()=>import(u)).catch(()=>{}))(document.currentScript.dataset.src)';

function print_tag(): void
{
    if (is_404() || is_preview() || is_customize_preview()) {
        return;
    }
    // This comes first, so that consent is known before the first view.
    wp_print_inline_script_tag(file_get_contents(__DIR__ . '/consent.js'), ['data-category' => setting('consent')]);
    $attributes = [
        'data-src' => (setting('public_address') ?: setting('address')) . '/usher.js',
        'data-key' => setting('public_key'),
    ];
    if (setting('identity_key') !== '') {
        // The REST API would want a nonce, which a cached page cannot have.
        $attributes['data-token-url'] = admin_url('admin-ajax.php?action=usher_token', 'relative');
        if (is_user_logged_in()) {
            $attributes['data-user'] = (string) get_current_user_id();
        }
    }
    wp_print_inline_script_tag(LOADER, apply_filters('usher_tag_attributes', $attributes));
}

function serve_token(): void
{
    header('Cache-Control: no-store');
    header('Content-Type: text/plain');
    if (is_user_logged_in() && setting('identity_key') !== '') {
        echo sign_token(get_current_user_id());
    } else {
        status_header(204);
    }
    exit;
}
