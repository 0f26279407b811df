package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
)

// Size caps on what the other side may send in one frame.
const (
	maxNameBytes    = 64
	maxEventBytes   = 4 << 20
	maxMessageBytes = 64 << 20
)

// encodeFrames gives each value as a four-byte length and its JSON.
func encodeFrames(values ...any) ([]byte, error) {
	var out []byte
	for _, value := range values {
		body, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("encode message: %w", err)
		}
		if len(body) > maxMessageBytes {
			return nil, Faultf(FaultTooLarge, "a message of %d MB is over the link's limit of %d MB",
				len(body)>>20, maxMessageBytes>>20)
		}
		out = append(binary.BigEndian.AppendUint32(out, uint32(len(body))), body...)
	}
	return out, nil
}

func writeFrame(w io.Writer, value any) error {
	frame, err := encodeFrames(value)
	if err != nil {
		return err
	}
	if _, err := w.Write(frame); err != nil {
		return ErrClosed
	}
	return nil
}

// readFrame reads exactly one frame, so raw bytes may follow it on the stream.
func readFrame(r io.Reader, value any, limit uint32) error {
	var header [4]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return ErrClosed
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > limit {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", size, limit)
	}
	// The buffer grows as bytes arrive: a header alone must not reserve memory.
	var body bytes.Buffer
	if _, err := io.CopyN(&body, r, int64(size)); err != nil {
		return ErrClosed
	}
	if err := json.Unmarshal(body.Bytes(), value); err != nil {
		return fmt.Errorf("decode message: %w", err)
	}
	return nil
}
