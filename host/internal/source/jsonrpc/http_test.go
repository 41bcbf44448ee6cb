package jsonrpc_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

// call makes one call to a node that answers with that status and body.
func call(t *testing.T, status int, body string) (int, error) {
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		request, _ := io.ReadAll(r.Body)
		got := strings.Join([]string{user, password, r.RequestURI, r.Header.Get("Content-Type"), string(request)}, " ")
		if want := `u p /a%2Fb?key=1 application/json {"id":1,"method":"count","params":[],"jsonrpc":"2.0"}` + "\n"; got != want {
			t.Errorf("the node got %s, want %s", got, want)
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	defer node.Close()
	client, err := jsonrpc.NewClient(sourcetest.Options(t, "http://u:p@"+node.Listener.Addr().String()+"/a%2Fb?key=1"), new(sourcetest.Log).Env())
	if err != nil {
		t.Fatal(err)
	}
	var count int
	err = client.Call(t.Context(), &count, "count")
	return count, err
}

func TestHTTPResult(t *testing.T) {
	if count, err := call(t, http.StatusOK, `{"result":512,"error":null,"id":1}`); count != 512 || err != nil {
		t.Errorf("got %d, %v", count, err)
	}
}

func TestHTTPRefusalComesWithAFailingStatus(t *testing.T) {
	_, err := call(t, http.StatusInternalServerError, `{"result":null,"error":{"code":-10,"message":"syncing"},"id":1}`)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || *refusal != (jsonrpc.Error{Code: -10, Message: "syncing"}) {
		t.Errorf("got %v", err)
	}
}

func TestHTTPFailures(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{http.StatusUnauthorized, "", "RPC user or password"},
		{http.StatusBadGateway, "<html>", "HTTP 502"},
		{http.StatusTemporaryRedirect, "", "HTTP 307"},
		{http.StatusOK, "<html>", "not JSON-RPC: <html>"},
		{http.StatusOK, `{"result":"many"}`, "malformed result"},
		{http.StatusOK, `{}`, "malformed result"},
		{http.StatusOK, strings.Repeat(" ", 64<<20+1), "limit of 64 MiB"},
	} {
		_, err := call(t, test.status, test.body)
		sourcetest.WantError(t, err, test.want)
	}
}
