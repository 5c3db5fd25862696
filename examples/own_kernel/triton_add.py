"""Has Triton compile a kernel for this machine's GPU, and writes it to add.cubin."""

from pathlib import Path

import torch
import triton
import triton.language as tl


@triton.jit
def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor, block: tl.constexpr) -> None:
    i = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(out + i, tl.load(x + i, mask=i < n) + tl.load(y + i, mask=i < n), mask=i < n)


def main() -> None:
    ones = torch.ones(4096, device="cuda")
    compiled = add[(4,)](ones, ones, torch.empty_like(ones), ones.numel(), block=1024)
    Path("add.cubin").write_bytes(compiled.asm["cubin"])
    print(f"--block {32 * compiled.metadata.num_warps} --shared {compiled.metadata.shared}")


if __name__ == "__main__":
    main()
