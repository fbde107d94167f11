"""The sample project that `proofbook demo` works on."""
