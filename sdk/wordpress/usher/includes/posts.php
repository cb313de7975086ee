<?php

// Posts as pages of Usher's catalogue.

declare(strict_types=1);

namespace Usher;

use WP_Post;

const TEXT_LENGTH = 20000; // characters, which keeps a batch within Usher's limit

function post_changed(int $id, ?WP_Post $post): void
{
    if (!$post || $post->post_status === 'auto-draft' || !in_array($post->post_type, post_types(), true)) {
        return;
    }
    // The addresses of a page's descendants follow its own.
    $descendants = get_pages(['child_of' => $id, 'post_type' => $post->post_type]) ?: [];
    queue('post', [$id, ...wp_list_pluck($descendants, 'ID')]);
}

function term_changed(int $term, int $term_taxonomy, string $taxonomy): void
{
    if (is_taxonomy_viewable($taxonomy)) {
        queue('post', get_objects_in_term($term, $taxonomy));
    }
}

/** Queues the posts that Usher should have, and those that it has. */
function queue_all_posts(): void
{
    global $wpdb;
    $types = "'" . implode("','", esc_sql(post_types())) . "'";
    queue('post', $wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE post_status = 'publish' AND post_type IN ($types)
        UNION SELECT id FROM " . table() . " WHERE kind = 'post'"));
}

/**
 * Sends the posts that are public, and retires the addresses that they no longer have.
 *
 * @param object[] $rows of the queue
 * @throws Failure
 */
function send_posts(array $rows): void
{
    $pages = $retired = [];
    foreach ($rows as $i => $row) {
        $pages[$i] = page_of((int) $row->id);
        if ($row->url !== '' && $row->url !== ($pages[$i]['url'] ?? '')) {
            $retired[] = ['url' => $row->url, 'gone' => true];
        }
    }
    put_pages($retired);
    foreach ($rows as $i => $row) { // first, since Usher may store a page even if its reply is lost
        note_address($row, $pages[$i]['url'] ?? '');
    }
    put_pages(array_filter($pages));
    foreach ($rows as $row) {
        settle('post', $row);
    }
}

/**
 * One page that Usher refuses does not hold up the others.
 *
 * @param array<array<string, mixed>> $pages
 * @throws Failure
 */
function put_pages(array $pages): void
{
    try {
        if ($pages) {
            call('PUT', '/v1/pages', ['pages' => array_values($pages)]);
        }
    } catch (Failure $failure) {
        if (!in_array($failure->getCode(), [400, 413], true)) {
            throw $failure;
        }
        if (count($pages) === 1) {
            note_failure(reset($pages)['url'] . ': ' . $failure->getMessage());
            return;
        }
        foreach ($pages as $page) {
            put_pages([$page]);
        }
    }
}

/** @return array<string, mixed>|null the page for PUT /v1/pages, or null if the post is not for everyone to read */
function page_of(int $id): ?array
{
    wp_cache_delete($id, 'posts'); // it may have changed since this process read it
    $post = get_post($id);
    if (!$post || !in_array($post->post_type, post_types(), true)) {
        return null;
    }
    if (!is_post_publicly_viewable($post) || $post->post_password !== '') {
        return null;
    }
    // Under plain permalinks its address is like /?product=tent, which Usher would take for the home page.
    if (!get_option('permalink_structure') && get_post_type_object($post->post_type)->query_var) {
        note_failure("The type $post->post_type needs other permalinks than Plain. See Settings > Permalinks.");
        return null;
    }
    setup_postdata($GLOBALS['post'] = $post);
    try {
        return apply_filters('usher_page', [
            'url' => get_permalink($post),
            'type' => 'article',
            'title' => plain_text(get_the_title($post)),
            'summary' => plain_text(get_the_excerpt($post)),
            'text' => mb_substr(plain_text(apply_filters('the_content', $post->post_content)), 0, TEXT_LENGTH),
            'image' => get_the_post_thumbnail_url($post, 'medium_large') ?: '',
            'language' => get_bloginfo('language'),
            'published' => get_post_time(DATE_RFC3339, true, $post) ?: null,
            'categories' => categories_of($post),
        ], $post);
    } catch (\Throwable $error) { // from another plug-in's filter
        note_failure(get_permalink($post) . ': ' . $error->getMessage());
        return null;
    }
}

/** @return string[] its categories, or its tags if it has none */
function categories_of(WP_Post $post): array
{
    $categories = $tags = [];
    foreach (array_filter(get_object_taxonomies($post), 'is_taxonomy_viewable') as $taxonomy) {
        foreach (get_the_terms($post, $taxonomy) ?: [] as $term) {
            if (!is_taxonomy_hierarchical($taxonomy)) {
                $tags[] = plain_text($term->name);
            } elseif ($term->term_id !== (int) get_option("default_$taxonomy")) {
                $categories[] = plain_text($term->name);
            }
        }
    }
    return $categories ?: $tags;
}

function plain_text(string $html): string
{
    $html = preg_replace('~<(br|/(p|div|li|td|th|h\d))\b~i', ' $0', $html); // these part words
    return html_entity_decode(wp_strip_all_tags($html, true), ENT_QUOTES | ENT_HTML5, 'UTF-8');
}
