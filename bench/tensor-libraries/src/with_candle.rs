use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::loss::cross_entropy;
use candle_nn::ops::{dropout, softmax};
use candle_nn::{AdamW, Conv1dConfig, Linear, Optimizer, VarBuilder, VarMap, conv1d, linear};

use crate::{CRITIC, DESIGNS, FEATURES, GENERATOR, POSITIONS, SAMPLES, TRACES, time};

fn dense(map: &VarMap, name: &str, widths: &[usize]) -> Result<Vec<Linear>> {
    let builder = VarBuilder::from_varmap(map, DType::F32, &Device::Cpu).pp(name);
    widths.windows(2).enumerate().map(|(index, pair)| linear(pair[0], pair[1], builder.pp(index))).collect()
}

/// The input and every layer's output.
fn activations(layers: &[Linear], input: Tensor) -> Result<Vec<Tensor>> {
    let mut values = vec![input];
    for (index, layer) in layers.iter().enumerate() {
        let output = layer.forward(&values[index])?;
        values.push(if index + 1 < layers.len() { output.relu()? } else { output });
    }
    Ok(values)
}

fn apply(layers: &[Linear], input: Tensor) -> Result<Tensor> {
    Ok(activations(layers, input)?.remove(layers.len()))
}

fn noise(rows: usize, columns: usize) -> Result<Tensor> {
    Tensor::randn(0f32, 1.0, (rows, columns), &Device::Cpu)
}

fn classifier(name: &str, map: &VarMap, logits: impl Fn(Tensor) -> Result<Tensor>) -> Result<()> {
    let (traces, labels) =
        (noise(TRACES, SAMPLES)?, Tensor::from_iter((0..TRACES as u32).map(|row| row % 2), &Device::Cpu)?);
    let mut adam = AdamW::new_lr(map.all_vars(), 1e-3)?;
    let mut step = || adam.backward_step(&cross_entropy(&logits(traces.clone())?, &labels)?);
    step()?;
    time("candle", name, || step().unwrap());
    Ok(())
}

pub fn run() -> Result<()> {
    let map = VarMap::new();
    let (gate, body) = (dense(&map, "gate", &[SAMPLES, 3, SAMPLES])?, dense(&map, "body", &[SAMPLES, 20, 50, 2])?);
    classifier("mlp-attention", &map, |traces| {
        let attention = softmax(&gate[1].forward(&gate[0].forward(&traces)?.tanh()?)?, 1)?;
        apply(&body, ((traces * attention)? * SAMPLES as f64)?)
    })?;

    let map = VarMap::new();
    let builder = VarBuilder::from_varmap(&map, DType::F32, &Device::Cpu);
    let strided = Conv1dConfig { stride: 2, ..Conv1dConfig::default() };
    let convolutions = [(1, 16, 8), (16, 64, 4), (64, 256, 4)]
        .map(|(inputs, outputs, kernel)| conv1d(inputs, outputs, kernel, strided, builder.pp(inputs)).unwrap());
    let head = dense(&map, "head", &[POSITIONS * 256, 128, 2])?;
    classifier("cnn-attention", &map, |traces| {
        let mut maps = traces.unsqueeze(1)?;
        for convolution in &convolutions {
            let output = convolution.forward(&maps)?.relu()?;
            let even = output.narrow(2, 0, output.dim(2)? / 2 * 2)?;
            maps = even.unsqueeze(2)?.max_pool2d((1, 2))?.squeeze(2)?;
        }
        let attended = ((softmax(&maps, 2)? * maps)? * POSITIONS as f64)?;
        apply(&head, dropout(&attended.flatten_from(1)?, 0.3)?)
    })?;

    let maps = [VarMap::new(), VarMap::new()];
    let (generator, critic) = (dense(&maps[0], "generator", &GENERATOR)?, dense(&maps[1], "critic", &CRITIC)?);
    let mut adams = maps.map(|map| AdamW::new_lr(map.all_vars(), 5e-4).unwrap());
    let (real, labels) = (noise(DESIGNS, FEATURES)?, noise(DESIGNS, 1)?);
    let labelled = |rows: &Tensor| Tensor::cat(&[rows, &labels], 1);
    let judge = |rows: &Tensor| apply(&critic, labelled(rows)?)?.mean_all();
    let mut step = || {
        let generated = apply(&generator, labelled(&noise(DESIGNS, FEATURES)?)?)?;
        let fake = generated.detach();
        let between =
            (&fake + (&real - &fake)?.broadcast_mul(&Tensor::rand(0f32, 1.0, (DESIGNS, 1), &Device::Cpu)?)?)?;
        // The critic's slope is written out, which spares a second differentiation.
        let hidden = activations(&critic, labelled(&between)?)?;
        let mut slope = critic[3].weight().clone();
        for layer in (0..3).rev() {
            slope = hidden[layer + 1].detach().sign()?.broadcast_mul(&slope)?.matmul(critic[layer].weight())?;
        }
        let penalty = (slope.narrow(1, 0, FEATURES)?.sqr()?.sum(1)?.sqrt()? - 1.0)?.relu()?.sqr()?.mean_all()?;
        adams[1].backward_step(&((judge(&fake)? - judge(&real)?)? + (penalty * 10.0)?)?)?;
        adams[0].backward_step(&judge(&generated)?.neg()?)
    };
    time("candle", "wcgan", || step().unwrap());
    Ok(())
}
