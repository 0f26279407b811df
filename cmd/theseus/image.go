package main

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/theseus/theseus/image"
	"github.com/theseus/theseus/internal/host/atomicfile"
	"github.com/theseus/theseus/internal/text/termsafe"
	"github.com/theseus/theseus/sandbox"
)

func newImageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "image",
		Short: "Build, save, load or prune the browser image",
		Example: `  theseus image build               build it, unless it is current
  theseus image build --refresh     take a newer Chromium
  theseus image save theseus.tar.gz
  theseus image load theseus.tar.gz on a machine with no network`,
		Args: takesNone,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newImageBuildCommand(),
		&cobra.Command{
			Use: "save FILE", Short: "Write the image to a file, gzipped if it ends in .gz; - is standard output",
			Args: takesOne("file"), RunE: saveImage,
		},
		&cobra.Command{
			Use: "load FILE", Short: "Read an image that save wrote; - is standard input",
			Args: takesOne("file"), RunE: loadImage,
		},
		&cobra.Command{
			Use: "prune", Short: "Remove the images of other versions, and your leftover containers",
			Args: takesNone, RunE: pruneImages,
		},
		&cobra.Command{Use: "pack", Hidden: true, Args: takesNone, RunE: func(cmd *cobra.Command, _ []string) error {
			return image.Pack(cmd.Context(), cmd.OutOrStdout())
		}},
	)
	return cmd
}

func newImageBuildCommand() *cobra.Command {
	var refresh bool
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Build the image from Debian's packages, or else from this host's Chromium",
		Args:  takesNone,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if ready := os.Getenv("THESEUS_IMAGE"); ready != "" {
				fmt.Fprintln(cmd.ErrOrStderr(), "THESEUS_IMAGE names a ready image, so there is nothing to build")
				return describeImage(cmd, ready, "is ready")
			}
			built, err := ensureImage(cmd, refresh)
			if err != nil {
				return err
			}
			if built {
				return describeImage(cmd, "", "is ready")
			}
			return describeImage(cmd, "", "is current")
		},
	}
	cmd.Flags().BoolVar(&refresh, "refresh", false, "build the browser's layer again, to take a newer Chromium")
	return cmd
}

func ensureImage(cmd *cobra.Command, refresh bool) (built bool, err error) {
	start := time.Now()
	progress := func(step string) {
		built = true
		fmt.Fprintf(cmd.ErrOrStderr(), "%3.0f s  %s\n", time.Since(start).Seconds(), termsafe.Text(step))
	}
	options := image.Options{Base: os.Getenv("THESEUS_BASE_IMAGE"), Refresh: refresh, Progress: progress}
	err = image.Ensure(cmd.Context(), options)
	return built, err
}

func describeImage(cmd *cobra.Command, name, state string) error {
	info, err := image.Describe(cmd.Context(), name)
	if errors.Is(err, image.ErrMissing) && name != "" {
		return withHint(err, "run `docker pull "+name+"`, or unset THESEUS_IMAGE")
	} else if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s %s: %d MB, Chromium %s\n",
		info.Name, state, info.Bytes/1e6, termsafe.Text(info.Chromium))
	return nil
}

func saveImage(cmd *cobra.Command, args []string) error {
	path := args[0]
	if path == "-" && term.IsTerminal(int(os.Stdout.Fd())) {
		return withHint(errors.New("refusing to write an archive to a terminal"), "name a file, or redirect the output")
	}
	if _, err := ensureImage(cmd, false); err != nil {
		return err
	}
	if path == "-" {
		return image.Save(cmd.Context(), cmd.OutOrStdout())
	}
	write := func(file io.Writer) error { return writeImage(cmd.Context(), file, strings.HasSuffix(path, "gz")) }
	if err := atomicfile.Write(path, 0o644, write); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return describeImage(cmd, "", "is saved in "+termsafe.Text(path))
}

func writeImage(ctx context.Context, file io.Writer, compress bool) error {
	if !compress {
		return image.Save(ctx, file)
	}
	zipper, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // it fails only for an unknown level
	return errors.Join(image.Save(ctx, zipper), zipper.Close())
}

func loadImage(cmd *cobra.Command, args []string) error {
	archive := cmd.InOrStdin()
	if args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		archive = file
	}
	if err := image.Load(cmd.Context(), archive); err != nil {
		return err
	}
	// Another version may have saved it; its browser then gets this engine.
	if _, err := ensureImage(cmd, false); err != nil {
		return err
	}
	return describeImage(cmd, "", "is ready")
}

func pruneImages(cmd *cobra.Command, _ []string) error {
	containers, err := sandbox.Sweep(cmd.Context())
	if err != nil {
		return err
	}
	images, err := image.Prune(cmd.Context())
	if err != nil {
		return err
	}
	for _, name := range images {
		fmt.Fprintln(cmd.OutOrStdout(), "removed", termsafe.Text(name))
	}
	fmt.Fprintf(cmd.OutOrStdout(), "images removed: %d; leftover containers removed: %d\n", len(images), containers)
	return nil
}
