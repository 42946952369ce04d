//! Confirms by SAT what the signatures suggest.

use foldhash::HashMap;
use laocoon_logic::{Graph, Lit};
use laocoon_prove::always_equal;

use crate::extent::Extent;
use crate::pattern::{Form, Role};
use crate::search::State;

const PROPAGATIONS: f64 = 1e6;

/// Whether each output and register that was found is the pattern's, for all values of the nets that the match reads.
/// `None` if that is too hard to settle, as for a multiplier that is built otherwise.
pub(crate) fn prove(state: &State, extent: &Extent) -> Option<bool> {
    let form = state.target.form;
    let mut graph = Graph::default();
    let mut in_design = HashMap::default();
    for known in state.circuit.known() {
        let node = state.design.network.nodes[known.node];
        let image = |lit: Lit| Lit::inverted_if(in_design[&lit.node()], lit.is_inverted());
        let lit = match known.node {
            0 => Lit::FALSE,
            _ if known.is_given => graph.leaf(),
            _ => graph.copy(node, image)?,
        };
        in_design.insert(known.node, lit);
    }
    let image = |lit: Lit| Some(in_design.get(&lit.node())?.inverted_if(lit.is_inverted()));

    let mut in_pattern = vec![Lit::FALSE; form.nodes.len()];
    for variable in 0..form.variables.len() {
        in_pattern[Form::leaf(variable).node()] = match (state.cube(variable), state.images[variable]) {
            (Some(cube), _) if cube.is_steered => {
                cube.members.iter().try_fold(Lit::TRUE, |all, &member| Some(graph.and(all, image(member)?)))?
            }
            (_, Some(lit)) => image(lit)?,
            (_, None) => graph.leaf(),
        };
    }
    graph.copy_all(&form.nodes, &mut in_pattern);

    let mut pairs = Vec::new();
    for &output in &extent.outputs {
        // A part of a comparison may share its signature, and comes before it.
        let value = state.pattern.value(output)?;
        let last = state.circuit.known().iter().rfind(|known| known.class == value.class())?;
        pairs.push((output.image(&in_pattern), image(Lit::of(last.node).inverted_if(last.value != value))?));
    }
    for &variable in &extent.registers {
        if let Role::Register { next } = form.role(variable) {
            pairs.push((next.image(&in_pattern), image(state.design.next(state.images[variable]?)?)?));
        }
    }
    always_equal(&graph, &pairs, PROPAGATIONS)
}
