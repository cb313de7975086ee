package pages

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/wordpress"
)

func TestWordPress(t *testing.T) {
	wp := wordpress.Start(t)
	wp.Run(t, `update_option('posts_per_page', 2);`)
	for name, text := range topics {
		wp.Run(t, fmt.Sprintf(`$post = wp_insert_post(['post_title' => 'About %s', 'post_name' => '%[1]s', 'post_content' => '<p>%s</p>', 'post_status' => 'publish',
				'post_date' => date('Y-m-d H:i:s', 1741168800 + wp_count_posts()->publish), 'post_category' => [wp_create_category('All %[1]s')], 'tags_input' => ['money']]);
			wp_insert_comment(['comment_post_ID' => $post, 'comment_author' => 'Ann', 'comment_content' => 'A remark on %[1]s.']);`, name, text))
	}
	wp.Run(t, `wp_insert_post(['post_title' => 'Staff', 'post_content' => 'Hush', 'post_status' => 'publish', 'post_password' => 'x']);
		wp_insert_post(['post_title' => 'Plans', 'post_content' => 'Hush', 'post_status' => 'private']);`)

	for _, theme := range []string{"twentytwentyone", "twentytwentythree"} { // a classic theme, and one of blocks
		t.Run(theme, func(t *testing.T) {
			wp.Run(t, "switch_theme('"+theme+"');")
			l := newLibrary(t)
			if report, err := l.try(wp.URL); err != nil || len(report.Failures) > 0 {
				t.Fatalf("got %+v, %v", report, err)
			}
			var articles []string
			for address, p := range l.Known {
				if p.InCatalogue() && p.Kind == site.Article {
					articles = append(articles, address)
				}
				if strings.Contains(p.Text, "Hush") || p.NoPrefetch || p.Kind == site.Directory && p.Categories != nil {
					t.Errorf("got %+v", p)
				}
			}
			if slices.Sort(articles); strings.Join(articles, " ") != "/bonds/ /cards/ /cover/ /hello-world/ /loans/ /sample-page/" {
				t.Errorf("the articles are %q", articles)
			}
			if last := l.Known["/page/3/"]; last.Kind != site.Directory || !l.Known["/staff/"].NoIndex {
				t.Errorf("got %+v and %+v", last, l.Known["/staff/"])
			}
			for name, text := range topics {
				p := l.Known["/"+name+"/"]
				if p.Title != "About "+name || p.Summary != text || strings.Contains(p.Text, "remark") ||
					!slices.Equal(p.Categories, []string{"All " + name}) || !strings.HasPrefix(p.Published.String(), "2025-03-05T10:00") {
					t.Errorf("got %+v", p)
				}
			}
			if report, err := l.try(wp.URL); err != nil || l.emitted != nil {
				t.Errorf("a second crawl changed %q: %+v, %v", l.emitted, report, err)
			}
		})
	}
}
