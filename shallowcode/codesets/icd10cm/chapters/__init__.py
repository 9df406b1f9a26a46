"""Section I.C of the guidelines, a module for each chapter or subject. Each `apply` changes a `Claim` in place."""
