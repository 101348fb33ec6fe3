import pytest
import torch
from swin_reference import last_stage, random_encoder, with_old_order

from demdx.mri.swin import encode


@pytest.fixture(scope="module")
def encoder():
    return random_encoder()


def noise(*shape):
    return torch.rand(shape, generator=torch.Generator().manual_seed(1))


# Between them these give grid sides that are padded a little (48) or a lot (64), that need no
# padding (112, 56, 28, 14), and that shrink the window along each axis.
@pytest.mark.parametrize("shape", [(32, 32, 32), (128, 32, 64), (32, 96, 32), (32, 32, 224)])
def test_equals_monai_with_the_old_voxel_order(encoder, shape):
    volume = noise(*shape)
    expected = last_stage(with_old_order(encoder), volume)
    torch.testing.assert_close(encode(volume, encoder.state_dict()), expected, atol=2e-5, rtol=0)


def test_the_new_voxel_order_gives_another_answer(encoder):
    volume = noise(32, 32, 32)
    new = last_stage(encoder, volume)
    assert (encode(volume, encoder.state_dict()) - new).norm() > 0.05 * new.norm()


def test_leaves_its_arguments_alone(encoder):
    volume, weights = noise(32, 32, 32), encoder.state_dict()
    first = encode(volume, weights)
    assert torch.equal(volume, noise(32, 32, 32))
    assert torch.equal(encode(volume, weights), first)


def test_stays_on_the_device_of_its_arguments(encoder):
    weights = {name: tensor.to("meta") for name, tensor in encoder.state_dict().items()}
    embedding = encode(torch.empty(32, 32, 32, device="meta"), weights)
    assert (embedding.device.type, embedding.shape) == ("meta", (768, 1, 1, 1))


@pytest.mark.parametrize("shape", [(32, 32, 48), (32, 32)])
def test_refuses_a_shape_that_cannot_be_halved_five_times(encoder, shape):
    with pytest.raises(ValueError, match="multiples of 32"):
        encode(noise(*shape), encoder.state_dict())
