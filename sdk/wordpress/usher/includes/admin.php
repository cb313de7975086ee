<?php

// Settings > Usher.

declare(strict_types=1);

namespace Usher;

function add_settings_page(): void
{
    add_options_page('Usher', 'Usher', 'manage_options', 'usher', 'Usher\print_settings_page');
}

/**
 * @param array<string, string> $links
 * @return array<string, string>
 */
function add_settings_link(array $links): array
{
    $address = esc_url(admin_url('options-general.php?page=usher'));
    return ['settings' => sprintf('<a href="%s">%s</a>', $address, esc_html__('Settings', 'usher'))] + $links;
}

function register_settings(): void
{
    register_setting('usher', 'usher', ['sanitize_callback' => 'Usher\clean_settings']);
    add_settings_section('usher', '', '__return_null', 'usher');
    $fields = [
        'address' => [__('Address', 'usher'), __('Where Usher is, such as https://example.com/usher.', 'usher')],
        'public_address' => [
            __('Address for browsers', 'usher'),
            __('Fill this in only if browsers reach Usher at another address than WordPress does.', 'usher'),
        ],
        'secret_key' => [__('Secret key', 'usher'), __('From "usher key create secret".', 'usher')],
        'public_key' => [__('Public key', 'usher'), __('From "usher key create public".', 'usher')],
        'identity_key' => [
            __('Identity key', 'usher'),
            __('From "usher key create identity". It lets Usher know signed-in users on any device.', 'usher'),
        ],
        'post_types' => [__('Send to Usher', 'usher'), __('Only what is published for everyone is sent.', 'usher')],
        'list' => [
            __('List under each post', 'usher'),
            __('Such as recommendations, similar or popular. Leave it empty for none.', 'usher'),
        ],
        'heading' => [__('Heading of that list', 'usher'), ''],
        'consent' => [
            __('Consent category', 'usher'),
            __('A visitor gets personal lists once they allow this category of the WP Consent API.', 'usher'),
        ],
    ];
    foreach ($fields as $name => [$label, $help]) {
        $print = fn (): int => printf('%s<p class="description">%s</p>', control($name), esc_html($help));
        add_settings_field($name, esc_html($label), $print, 'usher', 'usher', ['label_for' => "usher-$name"]);
    }
}

function control(string $name): string
{
    $names = "id=\"usher-$name\" name=\"usher[$name]\"";
    if ($name === 'post_types') {
        $boxes = '<input type="hidden" name="usher[post_types][]">';
        foreach (array_diff_key(get_post_types(['public' => true], 'objects'), ['attachment' => true]) as $type) {
            $boxes .= sprintf(
                '<label><input type="checkbox" name="usher[post_types][]" value="%s"%s> %s</label><br>',
                esc_attr($type->name),
                checked(in_array($type->name, post_types(), true), true, false),
                esc_html($type->label),
            );
        }
        return $boxes;
    }
    if ($name === 'consent') {
        $option = fn (string $each): string => '<option' . selected($each, setting($name), false) . ">$each</option>";
        return "<select $names>" . implode(array_map($option, CONSENT_CATEGORIES)) . '</select>';
    }
    if (is_secret($name)) {
        $hint = setting($name) === '' ? '' : esc_attr__('Saved. Type another to replace it.', 'usher');
        return "<input $names type='password' class='regular-text' autocomplete='new-password' placeholder='$hint'>";
    }
    return "<input $names type=\"text\" class=\"regular-text\" value=\"" . esc_attr(setting($name)) . '">';
}

function print_settings_page(): void
{
    echo '<div class="wrap"><h1>Usher</h1>';
    foreach (status() as [$level, $text]) {
        printf('<div class="usher-status notice inline notice-%s"><p>%s</p></div>', $level, esc_html($text));
    }
    echo '<form method="post" action="options.php">';
    settings_fields('usher');
    do_settings_sections('usher');
    submit_button();
    echo '</form></div>';
}

/** @return array<array{string, string}> notices, each with its level */
function status(): array
{
    if (!configured()) {
        return [['info', __("To start, enter Usher's address and keys.", 'usher')]];
    }
    $notices = [];
    $checks = [
        __('The secret key does not work.', 'usher') => fn (): array => call('GET', '/v1/categories'),
        __('The public key does not work from this site.', 'usher') => 'Usher\check_origin',
    ];
    if (setting('identity_key') !== '') {
        $token = ['Authorization' => 'Bearer ' . sign_token(get_current_user_id())];
        $checks[__('The identity key does not work.', 'usher')] = fn () => call('GET', '/v1/categories', null, $token);
    }
    try {
        foreach ($checks as $fault => $check) {
            $check();
        }
        $notices[] = ['success', __('Usher is connected.', 'usher')];
        if (get_option('usher_failure')) {
            $notices[] = ['warning', __('Sending failed.', 'usher') . ' ' . get_option('usher_failure')];
        }
    } catch (Failure $failure) {
        $refused = in_array($failure->getCode(), [401, 403], true);
        $notices[] = ['error', ($refused ? "$fault " : '') . $failure->getMessage()];
    }
    $waiting = count_waiting();
    if ($waiting > 0) {
        /* translators: %d is a number. */
        $notices[] = ['info', sprintf(__("Changes that WordPress's cron has yet to send: %d.", 'usher'), $waiting)];
    }
    if (!function_exists('wp_has_consent')) {
        $text = __('Lists become personal once you add a cookie banner and the WP Consent API plug-in.', 'usher');
        $notices[] = ['info', $text];
    }
    return $notices;
}
