package sourcetest

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// FreePorts is for programs that cannot be told to pick their own. The ports lie below those that
// the system hands out, as another test could be given one of those before the program takes it.
func FreePorts(t testing.TB, count int) []string {
	t.Helper()
	const lowest, firstHandedOut = 10000, 32768
	var ports []string
	for tries := 0; len(ports) < count; tries++ {
		port := strconv.Itoa(lowest + rand.N(firstHandedOut-lowest))
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		if err == nil {
			defer listener.Close()
			ports = append(ports, port)
		} else if tries > 100+count {
			t.Fatal(err)
		}
	}
	return ports
}
