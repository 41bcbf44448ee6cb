// Ptxgen compiles kernel sources to the PTX that plugins embed. It needs nvcc on the PATH.
//
//	go run github.com/adit-miner/adit/sdk/gpu/_ptxgen [-I DIR]... [--sm 61,80] FILE.cl...
//
// PTX that is up to date is left alone. With ADIT_AMD_TARGET set to a processor such as gfx1030,
// it also checks that clang compiles each source for that AMD card.
package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/adit-miner/adit/sdk/gpu"
)

func main() {
	log.SetFlags(0)
	includes := pflag.StringArrayP("include", "I", nil, "a further folder of headers")
	capabilities := pflag.StringSlice("sm", []string{"61"}, "the compute capabilities to compile for")
	pflag.Parse()

	var folders []fs.FS
	for _, include := range *includes {
		folders = append(folders, os.DirFS(include))
	}
	for _, file := range pflag.Args() {
		source := gpu.Source{Files: os.DirFS(filepath.Dir(file)), Main: filepath.Base(file), Include: folders}
		if err := checkForAMD(source, os.Getenv("ADIT_AMD_TARGET")); err != nil {
			log.Fatalf("%s: %v", file, err)
		}
		for _, capability := range *capabilities {
			if err := generate(source, capability, filepath.Join(filepath.Dir(file), source.PTXName(capability))); err != nil {
				log.Fatalf("%s: %v", file, err)
			}
		}
	}
}

func generate(source gpu.Source, capability, output string) error {
	text, err := source.Text()
	if err != nil {
		return err
	}
	header := fmt.Appendf(nil, "// Code generated from %s by nvcc. DO NOT EDIT.\n%s\n", source.Main, gpu.Stamp(text))
	if old, _ := os.ReadFile(output); bytes.HasPrefix(old, header) {
		return nil
	}
	ptx, err := compile(text, capability)
	if err != nil {
		return err
	}
	return os.WriteFile(output, append(header, ptx...), 0o644)
}

// pathChecksum is in the names of static functions, and would differ from run to run.
var pathChecksum = regexp.MustCompile(`_INTERNAL_[0-9a-f]{8}_`)

func compile(text, capability string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "ptxgen")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "kernel.cu"), []byte(text), 0o600); err != nil {
		return nil, err
	}
	nvcc := exec.Command("nvcc", "--ptx", "--gpu-architecture=compute_"+capability,
		"--diag-suppress=177", // a header's functions that this kernel does not call
		"--output-file=kernel.ptx", "kernel.cu")
	nvcc.Dir, nvcc.Stderr = dir, os.Stderr
	if err := nvcc.Run(); err != nil {
		return nil, err
	}
	ptx, err := os.ReadFile(filepath.Join(dir, "kernel.ptx"))
	return pathChecksum.ReplaceAll(ptx, []byte("_INTERNAL_00000000_")), err
}

func checkForAMD(source gpu.Source, processor string) error {
	text, err := source.Text()
	if err != nil || processor == "" {
		return err
	}
	clang := exec.Command("clang", "-x", "cl", "-cl-std=CL1.2", "--target=amdgcn-amd-amdhsa", "-mcpu="+processor,
		"-nogpulib", "-Werror", "-O1", "-c", "-o", os.DevNull, "-")
	clang.Stdin, clang.Stderr = strings.NewReader(text), os.Stderr
	return clang.Run()
}
