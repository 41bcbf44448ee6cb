// Package pluginpb is the gRPC contract between host and plugin, generated from plugin.proto.
// Go plugins use package sdk instead; plugin.proto is for authors in other languages.
package pluginpb

//go:generate sh -c "protoc --plugin=protoc-gen-go=$(go tool -n protoc-gen-go) --plugin=protoc-gen-go-grpc=$(go tool -n protoc-gen-go-grpc) --go_out=paths=source_relative:. --go-grpc_out=paths=source_relative:. plugin.proto"
