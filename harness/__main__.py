"""`python -m harness`, which is what `torchrun -m harness train` needs."""

from .cli import main

main()
