<?php

/**
 * Plugin Name: Usher
 * Description: Connects this site to your own Usher server, for recommendations, highlighted links and faster pages.
 * Version: 0.2.0-dev
 * Requires at least: 6.1
 * Requires PHP: 8.0
 * License: MIT
 * Text Domain: usher
 * Update URI: false
 */

declare(strict_types=1);

namespace Usher;

defined('ABSPATH') || exit;

foreach (['settings', 'api', 'tag', 'lists', 'queue', 'posts', 'privacy', 'admin'] as $part) {
    require __DIR__ . "/includes/$part.php";
}

add_action('init', function (): void {
    register_block_type(__DIR__ . '/block', ['render_callback' => 'Usher\block']);
    add_shortcode('usher', 'Usher\shortcode');
});
add_action('admin_menu', 'Usher\add_settings_page');
add_action('admin_init', 'Usher\register_settings');
add_filter('plugin_action_links_' . plugin_basename(__FILE__), 'Usher\add_settings_link');

add_filter('cron_schedules', 'Usher\add_retry_interval');
add_action('add_option_usher', 'Usher\start');
add_action('update_option_usher', 'Usher\start');
register_activation_hook(__FILE__, 'Usher\start');
register_deactivation_hook(__FILE__, 'Usher\stop');
add_action('usher_send', 'Usher\send_queue');
add_action('usher_retry', 'Usher\send_queue');

if (!configured()) {
    return;
}

add_action('wp_head', 'Usher\print_tag');
add_action('wp_ajax_usher_token', 'Usher\serve_token');
add_action('wp_ajax_nopriv_usher_token', 'Usher\serve_token');
add_filter('wp_consent_api_registered_' . plugin_basename(__FILE__), '__return_true');
add_filter('the_content', 'Usher\append_list', 20);

add_action('wp_after_insert_post', 'Usher\post_changed', 10, 2);
add_action('deleted_post', 'Usher\post_changed', 10, 2);
add_action('edited_term', 'Usher\term_changed', 10, 3);
add_action('update_option_permalink_structure', 'Usher\queue_all_posts');

add_filter('wp_privacy_personal_data_exporters', 'Usher\add_exporter');
add_filter('wp_privacy_personal_data_erasers', 'Usher\add_eraser');
add_action('deleted_user', 'Usher\user_deleted');
