client: %[1]q     # the licensee
provider: %[2]q   # the licensor
price: %[3]v      # the upfront fee
category: licence
# The licence is minted when this has been delivered and paid for.
deliverable: {%[6]s: true}
acceptance: %[5]q
licence:
  asset: %[4]q
  # A licence that costs money is commercial, and so needs a royalty policy.
  commercial_use: true
  royalty_policy: absolute
  # commercial_rev_share: 5%%
  # derivatives_allowed: true
  # rights: [train]
  # expiration: 365d
  # fee: 1
  # period: 30d
  # transferable: true
  # revocation: {grounds: [breach], notice: 7d}
