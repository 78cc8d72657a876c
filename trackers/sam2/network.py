"""SAM 2's stages on a small crop, one at a time, so that the tracker can choose a mask and what is remembered."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from harness import Floats, Image

from ..siamese.precision import float_type
from .hiera import run_block
from .loading import load_model, worker_device
from .memory import Memory, MemoryAttention

type Floats32 = NDArray[np.float32]
DETAILED_SIDE = 448
"""For the first mask. On fewer pixels, the mask for a box takes in the background between limbs."""
NO_POINT, TOP_LEFT, BOTTOM_RIGHT = -1, 2, 3
"""The prompt encoder's labels."""


class Features(NamedTuple):
    fine: list[Tensor]
    """(1, 32, S/4, S/4) and (1, 64, S/8, S/8), for a crop of S pixels."""
    coarse: Tensor
    """(1, 256, S/16, S/16)"""


class Candidates(NamedTuple):
    """K masks that might each be the target."""

    logits: Floats32
    """(K, S, S), positive inside the mask."""
    qualities: Floats32
    """(K,) the overlap with the true mask that the network expects of each."""
    presence: float
    """The probability that the target is in view."""
    tokens: Tensor
    """(K, 256)"""


class CropNetwork:
    @torch.inference_mode()
    def __init__(self, folder: Path, side: int, precision: str) -> None:
        self.side = side
        self.device = device = worker_device()
        self.dtype = dtype = torch.float32 if precision == "float32" else float_type(device)
        self.model = model = load_model(folder, device, side)
        self.attention = MemoryAttention(model, dtype)
        self.mean = 255 * torch.tensor(IMAGENET_DEFAULT_MEAN, device=device)
        self.deviation = 255 * torch.tensor(IMAGENET_DEFAULT_STD, device=device)
        self.hiera = model.vision_encoder.backbone
        self.detailed_side = max(side, DETAILED_SIDE)
        sides = {side, self.detailed_side}
        self.patch_positions = {each: self.hiera._get_pos_embed((each // 4,) * 2)[0].to(dtype) for each in sides}
        self.cell_positions = {each // 16: self._cell_positions(each // 16) for each in sides}
        self.no_mask = model.prompt_encoder.no_mask_embed.weight.view(1, -1, 1, 1).to(dtype)
        self.no_prompt = self._prompt([[0, 0]], [NO_POINT])
        # The prompt encoder stays in float32: bfloat16 would round a box's corners to whole pixels or worse.
        for part in (model.vision_encoder, model.memory_attention, model.memory_encoder, model.mask_decoder):
            part.to(dtype, memory_format=torch.channels_last)

    def _cell_positions(self, cells: int) -> Tensor:
        """(1, 256, cells, cells), for the mask decoder."""
        steps = (torch.arange(cells, device=self.device) + 0.5) / cells
        grid = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)
        encoded: Tensor = self.model.shared_image_embedding(grid)
        return encoded.permute(2, 0, 1)[None].to(self.dtype)

    def _prompt(self, points: list[list[float]], labels: list[int]) -> Tensor:
        coordinates = torch.tensor([[points]], dtype=torch.float32, device=self.device)
        kinds = torch.tensor([[labels]], device=self.device)
        sparse: Tensor = self.model.prompt_encoder(coordinates, kinds, None, None)[0]
        return sparse.to(self.dtype)

    @torch.inference_mode()
    def encode(self, crop: Image) -> Features:
        """Of a crop of `side` or `detailed_side` pixels."""
        pixels = (torch.from_numpy(crop).to(self.device) - self.mean) / self.deviation
        tokens = self.hiera.patch_embed(pixels[None].permute(0, 3, 1, 2))[0] + self.patch_positions[len(crop)]
        stages = []
        for number, block in enumerate(self.hiera.blocks):
            tokens = run_block(block, tokens)
            if number in self.hiera.stage_ends:
                stages.append(tokens[None].permute(0, 3, 1, 2))
        # The neck's own forward would also compute four position encodings, for every frame.
        convolutions, decoder = reversed(self.model.vision_encoder.neck.convs), self.model.mask_decoder
        maps = [convolution(stage) for convolution, stage in zip(convolutions, stages, strict=True)]
        coarse = maps[2] + F.interpolate(maps[3], scale_factor=2.0)
        return Features([decoder.conv_s0(maps[0]), decoder.conv_s1(maps[1])], coarse)

    @torch.inference_mode()
    def segment_box(self, features: Features, box: Floats) -> Candidates:
        """The masks for a box: SAM 2's choice, and its three others. Box and masks are in a crop of `side`."""
        prompt = self._prompt([box[:2].tolist(), (box[:2] + box[2:]).tolist()], [TOP_LEFT, BOTTOM_RIGHT])
        image = features.coarse + self.model.no_memory_embedding.view(1, -1, 1, 1).to(self.dtype)
        one, three = (self._decode(image, features, prompt, several=several) for several in (False, True))
        logits, qualities = np.concatenate([one.logits, three.logits]), np.append(one.qualities, three.qualities)
        return Candidates(logits, qualities, one.presence, torch.cat([one.tokens, three.tokens]))

    @torch.inference_mode()
    def segment(self, features: Features, first: Memory, recent: Sequence[Memory]) -> Candidates:
        """Three masks for the remembered target. `recent` has the latest frame first."""
        tokens = self.attention(features.coarse[0].flatten(1).T, first, recent)
        return self._decode(tokens.T.reshape(features.coarse.shape), features, self.no_prompt, several=True)

    def _decode(self, image: Tensor, features: Features, prompt: Tensor, *, several: bool) -> Candidates:
        positions = self.cell_positions[image.shape[-1]]
        outputs = self.model.mask_decoder(image, positions, prompt, self.no_mask, several, features.fine)
        logits, qualities, tokens, presence = (each[0, 0].float() for each in outputs)
        logits = F.interpolate(logits[:, None], self.side, mode="bilinear")[:, 0]
        return Candidates(logits.cpu().numpy(), qualities.cpu().numpy(), float(presence.sigmoid()), tokens)

    def complexity(self) -> tuple[int, float]:
        """Parameters, and multiply-adds to segment one crop with a full memory and then remember it."""
        crop, logits = np.zeros((self.side, self.side, 3), np.uint8), np.zeros((self.side, self.side), np.float32)
        token = torch.zeros(self.model.hidden_dim, device=self.device)
        with FlopCounterMode(display=False) as counter:
            memory = self.remember(features := self.encode(crop), logits, token)
            self.segment(features, memory, [memory] * self.attention.pointers)
        return sum(each.numel() for each in self.model.parameters()), counter.get_total_flops() / 2

    @torch.inference_mode()
    def remember(self, features: Features, logits: Floats32, token: Tensor) -> Memory:
        """From the target's (S, S) mask, and the token of the candidate that it came from."""
        config = self.model.config
        mask = torch.from_numpy(logits).to(self.device).sigmoid()
        scaled = mask * config.sigmoid_scale_for_mem_enc + config.sigmoid_bias_for_mem_enc
        values, _ = self.model.memory_encoder(features.coarse, scaled[None, None].to(self.dtype))
        pointer = self.model.object_pointer_proj(token).to(self.dtype)
        return self.attention.memory(values[0].flatten(1).T.contiguous(), pointer)
