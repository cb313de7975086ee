package reclassify

import "math"

// A Table has a value for each topic and class.
type Table struct {
	Topics, Classes int
	Values          []float64
}

// NewTable returns a table of zeros.
func NewTable(topics, classes int) Table {
	return Table{topics, classes, make([]float64, topics*classes)}
}

// Row returns the topic's value for each class.
func (t Table) Row(topic Topic) []float64 { return t.Values[int(topic)*t.Classes:][:t.Classes] }

// addTo adds the topic's row, times a factor, to scores.
func (t Table) addTo(scores []float64, topic Topic, factor float64) {
	for class, value := range t.Row(topic)[:len(scores)] {
		scores[class] += factor * value
	}
}

// Ownership turns a table of demand into the paper's P(class | category,
// type): each class's requests per member, as a share of all classes'.
func (t Table) Ownership(sizes []int) Table {
	shares := NewTable(t.Topics, t.Classes)
	for topic := range Topic(t.Topics) {
		row, total := shares.Row(topic), 0.0
		for class, requests := range t.Row(topic) {
			row[class] = ratio(requests, float64(sizes[class]))
			total += row[class]
		}
		for class := range row {
			row[class] = ratio(row[class], total)
		}
	}
	return shares
}

// Tastes turns a table of demand into log P(category | class, type). Each
// class starts with a few requests that follow the whole site's taste.
func (t Table) Tastes() Table {
	categories := float64(t.Topics / Resources)
	borrowed := max(10, categories)
	var ofSite [Resources]float64
	ofTopic, ofClass := make([]float64, t.Topics), NewTable(Resources, t.Classes)
	for topic := range Topic(t.Topics) {
		for class, requests := range t.Row(topic) {
			ofSite[topic.Resource()] += requests
			ofTopic[topic] += requests
			ofClass.Row(Topic(topic.Resource()))[class] += requests
		}
	}
	tastes := NewTable(t.Topics, t.Classes)
	for topic := range Topic(t.Topics) {
		usual := (ofTopic[topic] + 1) / (ofSite[topic.Resource()] + categories)
		for class, total := range ofClass.Row(Topic(topic.Resource())) {
			tastes.Row(topic)[class] = math.Log((t.Row(topic)[class] + borrowed*usual) / (total + borrowed))
		}
	}
	return tastes
}

// ratio is 0 where the denominator is.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
