package risc0

import (
	"sync"

	"example.com/kvitto/verifiers/groth16"
	"example.com/kvitto/verifiers/internal/zkvm"
)

const curve = groth16.BN254

// A key is prepared when first used.
type key struct {
	groth16.VerifyingKey
	prepared func() *groth16.Key
}

func newKey(vk groth16.VerifyingKey) *key {
	return &key{vk, sync.OnceValue(func() *groth16.Key { return zkvm.Must(groth16.Prepare(&vk)) })}
}

// firstKey serves every version but 3.1. Its numbers are those that RISC Zero
// publishes in risc0/groth16/src/verifier.rs of github.com/risc0/risc0, at commit
// 3bbcd44d6459b9ef6ac0df3846dc9215514934e8.
var firstKey = newKey(groth16.VerifyingKey{
	Curve: curve,
	Alpha: zkvm.G1(
		"2d4d9aa7e302d9df41749d5507949d05dbea33fbb16c643b22f599a2be6df2e2",
		"14bedd503c37ceb061d8ec60209fe345ce89830a19230301f076caff004d1926"),
	Beta: zkvm.G2(
		"0967032fcbf776d1afc985f88877f182d38480a653f2decaa9794cbc3bf3060c",
		"0e187847ad4c798374d0d6732bf501847dd68bc0e071241e0213bc7fc13db7ab",
		"304cfbd1e08a704a99f5e847d93f8c3caafddec46b7a0d379da69a4d112346a7",
		"1739c1b1a457a8c7313123d24d2f9192f896b7c63eea05a9d57f06547ad0cec8"),
	Gamma: zkvm.G2(
		"198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2",
		"1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed",
		"090689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b",
		"12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa"),
	Delta: zkvm.G2(
		"03b03cd5effa95ac9bee94f1f5ef907157bda4812ccf0b4c91f42bb629f83a1c",
		"1aa085ff28179a12d922dba0547057ccaae94b9d69cfaa4e60401fea7f3e0333",
		"110c10134f200b19f6490846d518c9aea868366efb7228ca5c91d2940d030762",
		"1e60f31fcbf757e837e867178318832d0b2d74d59e2fea1c7142df187d3fc6d3"),
	IC: []groth16.G1{
		zkvm.G1(
			"12ac9a25dcd5e1a832a9061a082c15dd1d61aa9c4d553505739d0f5d65dc3be4",
			"025aa744581ebe7ad91731911c898569106ff5a2d30f3eee2b23c60ee980acd4"),
		zkvm.G1(
			"0707b920bc978c02f292fae2036e057be54294114ccc3c8769d883f688a1423f",
			"2e32a094b7589554f7bc357bf63481acd2d55555c203383782a4650787ff6642"),
		zkvm.G1(
			"0bca36e2cbe6394b3e249751853f961511011c7148e336f4fd974644850fc347",
			"2ede7c9acf48cf3a3729fa3d68714e2a8435d4fa6db8f7f409c153b1fcdf9b8b"),
		zkvm.G1(
			"1b8af999dbfbb3927c091cc2aaf201e488cbacc3e2c6b6fb5a25f9112e04f2a7",
			"2b91a26aa92e1b6f5722949f192a81c850d586d81a60157f3e9cf04f679cccd6"),
		zkvm.G1(
			"2b5f494ed674235b8ac1750bdfd5a7615f002d4a1dcefeddd06eda5a076ccd0d",
			"2fe520ad2020aab9cbba817fcbb9a863b8a76ff88f14f912c5e71665b2ad5e82"),
		zkvm.G1(
			"0f1c3c0d5d9da0fa03666843cde4e82e869ba5252fce3c25d5940320b1c4d493",
			"214bfcff74f425f6fe8c0d07b307482d8bc8bb2f3608f68287aa01bd0b69e809"),
	},
})

// secondKey came with the repaired circuit of 3.1. Its numbers are those in
// src/verifier.rs of the crate risc0-groth16 3.0.6.
var secondKey = newKey(groth16.VerifyingKey{
	Curve: curve,
	Alpha: zkvm.G1(
		"245229d9b076b3c0e8a4d70bde8c1cccffa08a9fae7557b165b3b0dbd653e2c7",
		"253ec85988dbb84e46e94b5efa3373b47a000b4ac6c86b2d4b798d274a182302"),
	Beta: zkvm.G2(
		"07090a82e8fabbd39299be24705b92cf208ee8b3487f6f2b39ff27978a29a1db",
		"2424bcc1f60a5472685fd50705b2809626e170120acaf441e133a2bd5e61d244",
		"0ae1135cffdaf227c5dc266740607aa930bc3bd92ddc2b135086d9da2dfd3e2a",
		"2b86859fd3d55c9d150fb3f0aeba798826493dd73d357ab0f9fdaced9fc81829"),
	Gamma: firstKey.Gamma,
	Delta: zkvm.G2(
		"2286b6b2c093a9813e01c3bf8f4b03c60b01409fd433bbb7ccccd7458907f8ac",
		"22e147b6d5be7d9e6864f4a92cd04ce58bcd2d991de3a19d0223a7dacc90544c",
		"227f6bb0cfd57252d41763099dc20b72d95f2ca864913d0e174617263d7f388b",
		"0ebd3c619a32a0531d24233fcd2720d9267c046b53fe2dd660367b21ba61c928"),
	IC: []groth16.G1{
		zkvm.G1(
			"2943674feb63c48529eb9657dafe7c1b3bed74960c9561229b4b1495d434c5d8",
			"2600aba15653fe46bbdc330f45eb74845e0c0b6d9e484f791a147dde5df3b1ea"),
		zkvm.G1(
			"184f5250d6a420bcc0e64f40a01a4905d6c2882718f4d79b4a45e8728763da12",
			"253b22115032bde5cb1e076a4d8daf47deea4afd244a2c04d0ad40e8b17baeeb"),
		zkvm.G1(
			"26144b7b31c87836f3351f97d6505c82be5b265113bd79bd89bbf2afd019b772",
			"090c1bf455048af08a8401d210d5fa2594b0f45ce968c354135e98f0513bc924"),
		zkvm.G1(
			"085308ff4ed53c8c3c36da93488bc9d78224863ba906bd9e527eecf36aee9c81",
			"1afebdd055565d9bf453cb6eec5a57700a29cdcd319cd21333fe04c8c6a4e19f"),
		zkvm.G1(
			"1693c6c2335c8c200844de665c727e57e4ffe6ecd6cfbb96979d2b10d96ff6ca",
			"0ea71982c117da36448eaed1b8ba4ba93d391f3fc4dd59a108056cf45c7e859c"),
		zkvm.G1(
			"1dbf0e7b71899b6f210bcfdfb048b545cfb3cdf2dc7c6ce799ff817e04f41970",
			"134df41c104d7b0016a7bd0a363616a36de0a60d6b59044e7897131a50ae4fde"),
	},
})
