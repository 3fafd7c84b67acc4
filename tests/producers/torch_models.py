"""Small PyTorch models that between them print most kinds of FX node."""

import torch
from torch import nn
from torch.nn import functional


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        self.gru = nn.GRU(8, 8, batch_first=True)

    def forward(self, x):
        return self.gru(self.layer(x))[0]


class Mixed(nn.Module):
    def __init__(self):
        super().__init__()
        self.convs = nn.Sequential(nn.Conv1d(4, 4, 3, padding="same"), nn.BatchNorm1d(4), nn.ReLU(True))
        self.register_buffer("steps", torch.zeros(1))

    def forward(self, x):
        self.steps.add_(1)
        y = self.convs(x)
        first, _, third = y.split([2, 2, 4], dim=-1)
        best = torch.topk(y, 2)[1]
        z = torch.cat([first, third], -1).masked_fill(x[..., :6] > 0, float("-inf"))
        z = z.reshape(x.size(0) * 2, -1)[:, 1:].to(torch.float16)
        picked = x[:, best[0, 0]]
        mask = torch.ones(4, 4, device=x.device)
        attended = functional.scaled_dot_product_attention(x, x, x, attn_mask=mask, scale=0.5)
        total = torch.einsum("bij,bkj->bik", x, x) + torch.tensor([1.0, 2.0, 3.0, 4.0])
        return -z, picked, functional.gelu(attended, approximate="tanh"), total, x.max(1)[0]


class Branching(nn.Module):
    def forward(self, x):
        with torch.no_grad():
            gate = x.sigmoid()
        count = x.sum().long().item()
        torch._check(count >= 1)
        y = torch.cond(x.sum() > 0, lambda v: v.sin() * gate, lambda v: v.cos(), (x,))
        return y, torch.zeros(count), x.new_ones(x.shape[0] // 2 + 1, max(x.shape[0], 1) ** 2)


def example():
    return (torch.randn(3, 4, 8),)


def exported(model):
    shapes = ({0: torch.export.Dim.AUTO},)
    return torch.export.export(model().eval(), example(), dynamic_shapes=shapes)


MODELS = (Encoder, Mixed, Branching)
