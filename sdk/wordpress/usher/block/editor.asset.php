<?php

return [
    'dependencies' => ['wp-blocks', 'wp-block-editor', 'wp-components', 'wp-element', 'wp-i18n'],
    'version' => (string) filemtime(__DIR__ . '/editor.js'),
];
