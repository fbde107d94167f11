# The demo has no remote, so nothing shows that it is private. Its screenshots hold nothing to hide.
evidence_public_waiver: true
