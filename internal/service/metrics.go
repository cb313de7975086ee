package service

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// metrics are totals over all sites, so they tell nothing of any site or person.
type metrics struct {
	registry       *prometheus.Registry
	events         prometheus.Counter
	missedProfiles prometheus.Counter
	loads          prometheus.Counter
	waiting        prometheus.Gauge
	trainings      *prometheus.CounterVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	return &metrics{
		registry: registry,
		events:   with.NewCounter(prometheus.CounterOpts{Name: "usher_events_total", Help: "Events stored by this node."}),
		missedProfiles: with.NewCounter(prometheus.CounterOpts{
			Name: "usher_missed_profiles_total", Help: "Answers made without the person's history, since the database did not give it.",
		}),
		loads:     with.NewCounter(prometheus.CounterOpts{Name: "usher_site_loads_total", Help: "Times that a site was read into this node's memory."}),
		waiting:   with.NewGauge(prometheus.GaugeOpts{Name: "usher_trainings_due", Help: "Sites that wait for a training, or are in one."}),
		trainings: with.NewCounterVec(prometheus.CounterOpts{Name: "usher_trainings_total", Help: "Trainings on this node."}, []string{"result"}),
	}
}

func (m *metrics) trained(err error) {
	result := "ok"
	if err != nil {
		result = "failed"
	}
	m.trainings.WithLabelValues(result).Inc()
}

// Metrics is where the service's measures are gathered. Handlers add their own.
func (s *Service) Metrics() *prometheus.Registry { return s.metrics.registry }
