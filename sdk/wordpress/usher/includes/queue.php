<?php

// What Usher has yet to be told. Saving a post only marks it here, and WordPress's
// cron does the sending, so the editor never waits and an outage loses nothing.

declare(strict_types=1);

namespace Usher;

const BATCH_SIZE = 50;
const RUN_TIME = 20; // seconds, since PHP often ends a request after 30

function table(): string
{
    return $GLOBALS['wpdb']->prefix . 'usher_queue';
}

/** Runs when the plug-in is activated, and when its settings are saved. */
function start(): void
{
    global $wpdb;
    if (!configured()) {
        return;
    }
    // A row is a post or a deleted user. pending counts the changes since it was
    // last sent, and url is the address that Usher has a post under.
    $wpdb->query('CREATE TABLE IF NOT EXISTS ' . table() . " (
        kind varchar(8) NOT NULL, id bigint unsigned NOT NULL,
        pending int NOT NULL DEFAULT 1, url varchar(2048) NOT NULL DEFAULT '',
        PRIMARY KEY (kind, id), KEY (kind, pending), KEY (url(191))
    ) {$wpdb->get_charset_collate()}");
    if (!wp_next_scheduled('usher_retry')) {
        wp_schedule_event(time() + MINUTE_IN_SECONDS, 'usher_minute', 'usher_retry');
    }
    queue_all_posts();
}

function stop(): void
{
    wp_clear_scheduled_hook('usher_send');
    wp_clear_scheduled_hook('usher_retry');
}

/**
 * @param array<string, array{interval: int, display: string}> $schedules
 * @return array<string, array{interval: int, display: string}>
 */
function add_retry_interval(array $schedules): array
{
    return $schedules + ['usher_minute' => ['interval' => MINUTE_IN_SECONDS, 'display' => 'Every minute']];
}

/** @param array<int|string> $ids */
function queue(string $kind, array $ids): void
{
    global $wpdb;
    foreach (array_chunk($ids, 1000) as $chunk) {
        $rows = implode(',', array_map(fn (int|string $id): string => $wpdb->prepare('(%s, %d)', $kind, $id), $chunk));
        $wpdb->query('INSERT INTO ' . table() . " (kind, id) VALUES $rows
            ON DUPLICATE KEY UPDATE pending = pending + 1");
        add_action('shutdown', 'Usher\send_soon');
    }
}

function send_soon(): void
{
    wp_schedule_single_event(time(), 'usher_send');
    // The alternate cron starts by a redirect to the same address, which would do the editor's action twice.
    if (!defined('ALTERNATE_WP_CRON') || !ALTERNATE_WP_CRON) {
        spawn_cron();
    }
}

function count_waiting(): int
{
    return (int) $GLOBALS['wpdb']->get_var('SELECT COUNT(*) FROM ' . table() . ' WHERE pending > 0');
}

/** @return object[] rows with id, pending and url. Those that Usher has come first, since they may need retiring. */
function waiting(string $kind): array
{
    global $wpdb;
    $query = 'SELECT id, pending, url FROM ' . table() . " WHERE kind = %s AND pending > 0 ORDER BY url = '' LIMIT %d";
    return $wpdb->get_results($wpdb->prepare($query, $kind, BATCH_SIZE));
}

/** Notes where Usher is about to have a post. If another had that address, it must not retire it any more. */
function note_address(object $row, string $url): void
{
    global $wpdb;
    if ($url !== $row->url) {
        if ($url !== '') {
            $wpdb->update(table(), ['url' => ''], ['url' => $url]);
        }
        $wpdb->update(table(), ['url' => $url], ['kind' => 'post', 'id' => $row->id]);
    }
}

/** Notes that a row was sent. A change that came meanwhile stays pending. */
function settle(string $kind, object $row): void
{
    global $wpdb;
    $update = 'UPDATE ' . table() . ' SET pending = GREATEST(pending - %d, 0) WHERE kind = %s AND id = %d';
    $wpdb->query($wpdb->prepare($update, $row->pending, $kind, $row->id));
    $wpdb->delete(table(), ['kind' => $kind, 'id' => $row->id, 'pending' => 0, 'url' => '']);
}

function send_queue(): void
{
    global $wpdb;
    // Of two senders, the slower could bring back a post that the other has retired.
    $lock = $wpdb->prepare('MD5(CONCAT(DATABASE(), %s))', table());
    if (!configured() || count_waiting() === 0 || $wpdb->get_var("SELECT GET_LOCK($lock, 0)") === '0') {
        return;
    }
    $deadline = time() + RUN_TIME;
    // Cron may run in a signed-in user's request. Other plug-ins' filters must leave what a stranger may read.
    $user = get_current_user_id();
    wp_set_current_user(0);
    try {
        check_origin();
        delete_option('usher_failure');
        while (time() < $deadline && ($rows = waiting('user'))) {
            erase_user((int) $rows[0]->id);
            settle('user', $rows[0]);
        }
        while (time() < $deadline && ($rows = waiting('post'))) {
            send_posts($rows);
        }
    } catch (Failure $failure) {
        note_failure($failure->getMessage());
    } finally {
        wp_set_current_user($user);
        $wpdb->query("SELECT RELEASE_LOCK($lock)");
    }
}

/** The settings page shows it. */
function note_failure(string $message): void
{
    update_option('usher_failure', $message, false);
}
