// Connects to the cluster, sends ApiVersions and sleeps, where no hook can reach it.
package main

import (
	"log"
	"net"
	"os"
	"time"
)

func main() {
	socket, err := net.Dial("tcp", os.Getenv("KAFKA_BOOTSTRAP_SERVERS"))
	if err != nil {
		log.Fatal(err)
	}
	time.Sleep(300 * time.Millisecond)
	if _, err = socket.Write([]byte{0, 0, 0, 10, 0, 18, 0, 0, 0, 0, 0, 1, 0, 0}); err == nil {
		_, err = socket.Read(make([]byte, 4))
	}
	if err != nil {
		log.Fatal(err)
	}
}
