package segments

import (
	"example.com/usher/internal/mining/autoclass"
	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/rpcl"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/site"
)

// A Classifier gives a registration its initial class. It has at most one of the two models.
type Classifier struct {
	Schema    attribute.Schema
	AutoClass *autoclass.Model
	RPCL      *rpcl.Model
}

func (c *Classifier) ofPoint(p mixed.Point) int {
	if c.AutoClass != nil {
		return c.AutoClass.Classify(p)
	}
	return c.RPCL.Classify(p)
}

func (c *Classifier) classes() int {
	if c.AutoClass != nil {
		return c.AutoClass.Classes()
	}
	return c.RPCL.Classes()
}

func (c *Classifier) method() string {
	if c.AutoClass != nil {
		return site.AutoClass
	}
	return site.RPCL
}
