package dashboard

// A menuItem is a screen with the outline of its icon.
type menuItem struct{ Name, Title, Icon string }

func menu() []menuItem {
	return []menuItem{
		{"overview", "Overview", "M3 3v14h14M6.5 12.5l3-4 3 2.5L17 5"},
		{"segments", "Segments", "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14v7h7M10 10l-5 5"},
		{"campaigns", "Campaigns", "M3 8v4h3l8 4V4L6 8zM6 12l1 5M17 8.5v3"},
		{"navigation", "Navigation", "M2 10h3c5 0 3-5 8-5h4M5 10c5 0 3 5 8 5h4M15 2.5L17.5 5 15 7.5M15 12.5l2.5 2.5-2.5 2.5"},
		{"content", "Content", "M4.5 2.5h7l4 4v11h-11zM7.5 10h5M7.5 13.5h5"},
		{"catalogue", "Catalogue", "M3 3h5.5v5.5H3zM11.5 3H17v5.5h-5.5zM3 11.5h5.5V17H3zM11.5 11.5H17V17h-5.5z"},
		{"lists", "Lists", "M7.5 5H17M7.5 10H17M7.5 15H17M3 5h1M3 10h1M3 15h1"},
		{"preview", "Preview", "M2 10c4-7.5 12-7.5 16 0-4 7.5-12 7.5-16 0zM10 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4"},
		{"people", "People", "M10 3a3.2 3.2 0 1 0 0 6.4A3.2 3.2 0 0 0 10 3M3.5 17c1-6 12-6 13 0"},
		{"sources", "Sources", "M10 2.5v9M6.5 8L10 11.5 13.5 8M3 12v5h14v-5"},
		{"setup", "Set-up", "M3 6h14M3 14h14M7.5 3.5v5M12.5 11.5v5"},
	}
}

// Section is the entry of the menu that the screen belongs to.
func (c *call) Section() string {
	switch c.Screen {
	case "campaign", "audiences", "audience", "results":
		return "campaigns"
	case "segment-method":
		return "segments"
	}
	return c.Screen
}
