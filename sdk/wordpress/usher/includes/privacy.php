<?php

// Usher's part in Tools > Export Personal Data and Erase Personal Data.

declare(strict_types=1);

namespace Usher;

use WP_Error;

/**
 * @param array<string, array<string, string>> $exporters
 * @return array<string, array<string, string>>
 */
function add_exporter(array $exporters): array
{
    return $exporters + ['usher' => ['exporter_friendly_name' => 'Usher', 'callback' => 'Usher\export']];
}

/**
 * @param array<string, array<string, string>> $erasers
 * @return array<string, array<string, string>>
 */
function add_eraser(array $erasers): array
{
    return $erasers + ['usher' => ['eraser_friendly_name' => 'Usher', 'callback' => 'Usher\erase']];
}

/** @return array<string, mixed>|WP_Error An error keeps WordPress from calling a partial export complete. */
function export(string $email): array|WP_Error
{
    $user = get_user_by('email', $email);
    try {
        $data = $user ? call('GET', "/v1/users/$user->ID/data") : [];
    } catch (Failure $failure) {
        return new WP_Error('usher', esc_html($failure->getMessage()));
    }
    $profile = array_filter(array_diff_key($data, ['events' => true, 'forms' => true]));
    $items = [
        ...export_group('usher-profile', __('Personalization: profile', 'usher'), $profile ? [$profile] : []),
        ...export_group('usher-events', __('Personalization: activity', 'usher'), $data['events'] ?? []),
        ...export_group('usher-forms', __('Personalization: form entries', 'usher'), $data['forms'] ?? []),
    ];
    return ['data' => $items, 'done' => true];
}

/**
 * @param array<array<string, mixed>> $records
 * @return array<array<string, mixed>>
 */
function export_group(string $id, string $label, array $records): array
{
    $items = [];
    foreach ($records as $i => $record) {
        $fields = [];
        foreach ($record as $name => $value) {
            $text = is_string($value) ? $value : wp_json_encode($value, JSON_UNESCAPED_UNICODE);
            $fields[] = ['name' => $name, 'value' => htmlspecialchars($text, ENT_NOQUOTES)];
        }
        $items[] = ['group_id' => $id, 'group_label' => $label, 'item_id' => "$id-$i", 'data' => $fields];
    }
    return $items;
}

/** @return array<string, mixed>|WP_Error */
function erase(string $email): array|WP_Error
{
    $user = get_user_by('email', $email);
    try {
        if ($user) {
            check_origin();
            erase_user($user->ID);
        }
    } catch (Failure $failure) {
        return new WP_Error('usher', esc_html($failure->getMessage()));
    }
    return ['items_removed' => (bool) $user, 'items_retained' => false, 'messages' => [], 'done' => true];
}

/** @throws Failure */
function erase_user(int $id): void
{
    call('DELETE', "/v1/users/$id");
}

/** Once the account is gone, no request by mail address could find its data. */
function user_deleted(int $id): void
{
    queue('user', [$id]);
}
