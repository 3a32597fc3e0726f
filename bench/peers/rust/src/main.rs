//! The Rust peers of `make bench-peers`.
//!
//! The argument names a peer, and the first line of standard input is its work. At each
//! further line it checks all the work, on one thread, and prints how many items passed.

use std::{env, io, str::FromStr};

use ark_bn254::{Bn254, Fq, Fq2, Fr, G1Affine, G2Affine};
use ark_groth16::{Groth16, Proof, VerifyingKey, prepare_verifying_key};
use risc0_zkvm::{
    Digest, Groth16Receipt, Groth16ReceiptVerifierParameters, InnerReceipt, Receipt, ReceiptClaim,
    VerifierContext, sha::Digestible,
};
use serde_json::Value;
use sp1_verifier::{GROTH16_VK_BYTES, Groth16Verifier, PLONK_VK_BYTES, PlonkVerifier};

type Round = Box<dyn Fn() -> usize>;

fn main() {
    let mut lines = io::stdin().lines().map_while(Result::ok);
    let work: Value = serde_json::from_str(&lines.next().unwrap()).unwrap();
    let items = work["items"].as_array().unwrap();
    let round = match env::args().nth(1).unwrap().as_str() {
        "ark-groth16" => arkworks(&work["key"], items),
        "risc0" => risc0(items),
        "sp1-groth16" => sp1(items, |proof, values, vkey| {
            Groth16Verifier::verify(proof, values, vkey, &GROTH16_VK_BYTES).is_ok()
        }),
        "sp1-plonk" => sp1(items, |proof, values, vkey| {
            PlonkVerifier::verify(proof, values, vkey, &PLONK_VK_BYTES).is_ok()
        }),
        "ed25519-dalek" => dalek(items),
        other => panic!("there is no peer {other}"),
    };
    for _ in lines {
        println!("{}", round());
    }
}

fn each<T: 'static>(items: Vec<T>, passes: impl Fn(&T) -> bool + 'static) -> Round {
    Box::new(move || items.iter().filter(|item| passes(item)).count())
}

fn bytes(text: &Value) -> Vec<u8> {
    hex::decode(text.as_str().unwrap().trim_start_matches("0x")).unwrap()
}

fn list<T>(array: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    array.as_array().unwrap().iter().map(read).collect()
}

fn number<F: FromStr>(decimal: &Value) -> F {
    decimal.as_str().unwrap().parse().ok().unwrap()
}

fn g1(point: &Value) -> G1Affine {
    G1Affine::new(number(&point[0]), number(&point[1]))
}

fn g2(point: &Value) -> G2Affine {
    let pair = |pair: &Value| Fq2::new(number::<Fq>(&pair[0]), number(&pair[1]));
    G2Affine::new(pair(&point[0]), pair(&point[1]))
}

/// The key is prepared and the points are decoded and checked before any timing.
fn arkworks(key: &Value, items: &[Value]) -> Round {
    let key = prepare_verifying_key(&VerifyingKey::<Bn254> {
        alpha_g1: g1(&key["vk_alpha_1"]),
        beta_g2: g2(&key["vk_beta_2"]),
        gamma_g2: g2(&key["vk_gamma_2"]),
        delta_g2: g2(&key["vk_delta_2"]),
        gamma_abc_g1: list(&key["IC"], g1),
    });
    let read = |item: &Value| {
        let proof = &item["proof"];
        let (a, b, c) = (g1(&proof["pi_a"]), g2(&proof["pi_b"]), g1(&proof["pi_c"]));
        (
            Proof { a, b, c },
            list(&item["publicSignals"], number::<Fr>),
        )
    };
    each(items.iter().map(read).collect(), move |(proof, inputs)| {
        Groth16::<Bn254>::verify_proof(&key, proof, inputs).unwrap()
    })
}

fn risc0(items: &[Value]) -> Round {
    let parameters = Groth16ReceiptVerifierParameters::default().digest();
    let read = |item: &Value| {
        let image = Digest::try_from(bytes(&item["image_id"])).unwrap();
        let (seal, journal) = (bytes(&item["seal"])[4..].to_vec(), bytes(&item["journal"]));
        let claim = ReceiptClaim::ok(image, journal.clone()).into();
        let inner = InnerReceipt::Groth16(Groth16Receipt::new(seal, claim, parameters));
        (Receipt::new(inner, journal), image)
    };
    let context = VerifierContext::default();
    each(items.iter().map(read).collect(), move |(receipt, image)| {
        receipt.verify_with_context(&context, *image).is_ok()
    })
}

fn sp1(items: &[Value], verify: fn(&[u8], &[u8], &str) -> bool) -> Round {
    let read = |item: &Value| {
        let vkey = item["vkey"].as_str().unwrap().to_owned();
        (bytes(&item["proof"]), bytes(&item["publicValues"]), vkey)
    };
    each(
        items.iter().map(read).collect(),
        move |(proof, values, vkey)| verify(proof, values, vkey),
    )
}

/// Like Kvitto, it starts from bytes and decodes each distinct key once.
fn dalek(items: &[Value]) -> Round {
    let column = |name| {
        items
            .iter()
            .map(|item| bytes(&item[name]))
            .collect::<Vec<_>>()
    };
    let (keys, messages, signatures) = (column("key"), column("message"), column("signature"));
    Box::new(move || {
        let mut decoded = std::collections::HashMap::new();
        let keys: Vec<ed25519_dalek::VerifyingKey> = keys
            .iter()
            .map(|key| {
                *decoded
                    .entry(key)
                    .or_insert_with(|| key[..].try_into().unwrap())
            })
            .collect();
        let signatures: Vec<_> = signatures
            .iter()
            .map(|s| s[..].try_into().unwrap())
            .collect();
        let messages: Vec<_> = messages.iter().map(Vec::as_slice).collect();
        ed25519_dalek::verify_batch(&messages, &signatures, &keys).map_or(0, |()| keys.len())
    })
}
