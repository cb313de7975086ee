package model

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"example.com/usher/internal/model/navigation/navigationtest"
	"example.com/usher/internal/site"
)

func trainSmall(t *testing.T) []byte {
	t.Helper()
	w := navigationtest.NewWorld(30, 5)
	m, err := Train(t.Context(), Input{
		Settings: site.DefaultSettings(), Pages: w.Pages(), History: w.History(200), ScanForms: func(func([]site.Event) error) error { return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	data, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTheSameInputGivesTheSameModel(t *testing.T) {
	data := trainSmall(t)
	if !bytes.Equal(data, trainSmall(t)) {
		t.Error("two trainings differ")
	}
	m, err := Decode(7, data)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := m.Encode(); err != nil || !bytes.Equal(again, data) || m.Version != 7 || m.Navigation.Net == nil {
		t.Errorf("storing changed the model: %v", err)
	}
}

func TestTheTextIndexIsReusedOnlyWhileThePagesStayTheSame(t *testing.T) {
	w := navigationtest.NewWorld(30, 5)
	var last []byte
	train := func(reuse bool, title string) (data []byte, reused bool) {
		in := Input{Settings: site.DefaultSettings(), Pages: w.Pages(), History: w.History(0), ScanForms: func(func([]site.Event) error) error { return nil }}
		for i := range in.Pages {
			in.Pages[i].Title, in.Pages[i].Text = title, fmt.Sprint("the tents and the ", []string{"stoves", "boots", "ropes"}[i%3], " of this shop")
		}
		if reuse {
			var err error
			if in.Reading, err = DecodeReading(last); err != nil {
				t.Fatal(err)
			}
		}
		in.Reading = in.Reading.For(in.Pages)
		reused = !reflect.ValueOf(in.Reading).FieldByName("documents").IsNil()
		m, err := Train(t.Context(), in)
		if err == nil {
			last, err = m.Encode()
		}
		if err != nil {
			t.Fatal(err)
		}
		return last, reused
	}
	first, _ := train(false, "Camping")
	if again, reused := train(true, "Camping"); !reused || !bytes.Equal(again, first) {
		t.Errorf("with the same pages: reused is %v, or the model differs", reused)
	}
	changed, reused := train(true, "Climbing")
	if fresh, _ := train(false, "Climbing"); reused || !bytes.Equal(changed, fresh) {
		t.Errorf("with other pages: reused is %v, or the model differs", reused)
	}
}

func TestAnotherLayoutOrADamagedModelIsRefused(t *testing.T) {
	data := trainSmall(t)
	for cause, bad := range map[string][]byte{
		"another version": append([]byte("usher model 4\n"), data[len(header()):]...),
		"unreadable":      data[:len(data)/2],
	} {
		if _, err := Decode(1, bad); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestTheFingerprintReachesEveryField(t *testing.T) {
	var layout strings.Builder
	describe(&layout, reflect.TypeFor[Model](), map[reflect.Type]bool{})
	for _, field := range []string{"Weights []float32", "TitleKeys []int32", "NoPrefetch bool", "SameMove int32", "Decayed features.decayed array\n4"} {
		if !strings.Contains(layout.String(), field) {
			t.Errorf("the layout lacks %q", field)
		}
	}
}
