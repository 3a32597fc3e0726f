package bench

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"slices"

	"example.com/kvitto/protocol"
	"example.com/kvitto/protocol/signatures"
)

var errSignatureRefused = errors.New("a valid signature was refused")

// signMessages returns distinct messages the size of an event, signed by so many keys.
func signMessages(messages, keys int) []signatures.Signed {
	signers := make([]protocol.Key, keys)
	for i := range signers {
		signers[i] = protocol.NewKey()
	}
	items := make([]signatures.Signed, messages)
	for i := range items {
		key, message := signers[i%keys], make([]byte, 250)
		rand.Read(message)
		items[i] = signatures.Signed{Key: key.Public(), Message: message, Signature: [64]byte(ed25519.Sign(ed25519.PrivateKey(key), message))}
	}
	return items
}

func signatureSide(items []signatures.Signed, fail func(error)) Side {
	return Side{Items: len(items), Run: func() {
		if slices.Contains(signatures.Verify(items), false) {
			fail(errSignatureRefused)
		}
	}}
}

// Ed25519Sides races the batch verifier against crypto/ed25519.
func Ed25519Sides(messages, keys int, fail func(error)) (ours, peer Side) {
	items := signMessages(messages, keys)
	return signatureSide(items, fail), Side{Items: messages, Run: func() {
		for i := range items {
			if !ed25519.Verify(items[i].Key[:], items[i].Message, items[i].Signature[:]) {
				fail(errSignatureRefused)
			}
		}
	}}
}
