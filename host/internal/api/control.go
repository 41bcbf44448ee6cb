package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/adit-miner/adit/host/internal/device"
)

// pauseReason is the only one that the API lifts, so it cannot resume a card that is too hot.
const pauseReason = "paused through the API"

// Rig is all that the token allows.
type Rig interface {
	Pause(id, reason string) error
	Resume(id, reason string) error
	SwitchPool(index int) error
}

func (s *server) addControls(mux *http.ServeMux) {
	for verb, change := range map[string]func(id, reason string) error{"pause": s.Rig.Pause, "resume": s.Rig.Resume} {
		handler := s.control(func(r *http.Request) error { return s.changeDevices(r.PathValue("key"), change) })
		mux.Handle("POST /api/v1/"+verb, handler)
		mux.Handle("POST /api/v1/devices/{key}/"+verb, handler)
	}
	mux.Handle("POST /api/v1/pools/{index}/switch", s.control(func(r *http.Request) error {
		index, err := strconv.Atoi(r.PathValue("index"))
		if err != nil {
			return errors.New("a pool is named by its place in the list, from 0")
		}
		return s.Rig.SwitchPool(index)
	}))
}

// control answers with the new status. An action fails only by naming what the rig does not have.
func (s *server) control(action func(*http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.hasToken(r) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "the token is wrong or missing; send it as Authorization: Bearer TOKEN")
			return
		}
		if err := action(r); err != nil {
			refuse(w, http.StatusNotFound, err.Error())
			return
		}
		s.Log.Info("obeyed an API request", "path", r.URL.Path, "from", r.RemoteAddr)
		reply(w, http.StatusOK, s.status())
	})
}

// hasToken compares digests, so that the time taken tells nothing of the token's length either.
func (s *server) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(s.Token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// changeDevices changes the device with that key or ID, or every device if it is empty.
func (s *server) changeDevices(key string, change func(id, reason string) error) error {
	var results []error
	for _, d := range s.Snapshot().Devices {
		if key == "" || key == device.Key(d.Index, d.Device) || key == d.ID {
			results = append(results, change(d.ID, pauseReason))
		}
	}
	if len(results) == 0 {
		return fmt.Errorf("the rig has no device %.40q", key)
	}
	return errors.Join(results...)
}
