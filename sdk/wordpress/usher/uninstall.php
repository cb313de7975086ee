<?php

defined('WP_UNINSTALL_PLUGIN') || exit;

delete_option('usher');
delete_option('usher_failure');
$GLOBALS['wpdb']->query("DROP TABLE IF EXISTS {$GLOBALS['wpdb']->prefix}usher_queue");
