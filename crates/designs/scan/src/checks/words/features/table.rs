//! The list of features.

use crate::checks::learned::features::features;

features! {
    Features:
    is_register,
    is_port,
    is_unobserved,
    /// Whether its words were recovered from gates.
    is_recovered,

    // The trigger.
    /// Its rarity, through flags and state machines; and within one cycle.
    rarity_bits,
    instant_rarity_bits,
    /// Of the rarest condition in the candidate, within one cycle.
    rarest_condition_bits,
    /// In simulation: how seldom it acts, and in what share of the runs; and the shares of its own registers, of its
    /// taps and of the ordinary values at its sites that move.
    simulated_bits,
    firing_runs,
    moving_registers,
    moving_taps,
    moving_sites,
    /// The share of its own conditions that move.
    moving_conditions,
    is_off_at_rest,
    comparisons,
    compared_bits,
    widest_comparison,
    /// The most changes between 0 and 1 in one constant, and in all.
    most_transitions,
    transitions,
    /// Of the widest comparison: its ones or zeros, whichever are fewer; its share of ones; the words that it reads.
    minority_bits,
    ones_share,
    compared_words,
    /// How much of the word that it reads most of.
    compared_word_share,
    sibling_constants,
    nearest_sibling_bits,
    /// The bits of its comparisons that no comparison of the host's covers.
    unshared_bits,
    /// Compared bits, by what they belong to.
    compared_input_bits,
    compared_data_bits,
    compared_own_counter_bits,
    compared_host_counter_bits,
    compared_own_state_bits,
    compared_host_state_bits,
    compared_logic_bits,
    /// Registers between an input bus and the most compared word, and between that word and an output bus.
    compared_data_depth,
    compared_data_exposure,
    /// What its rarest AND implies, through the host's ANDs too: the terms; the inputs and stored bits among them;
    /// their ones or zeros, whichever are fewer; their words; and the terms that only its own ANDs lead to.
    implied_terms,
    implied_bits,
    implied_minority_bits,
    implied_words,
    privately_implied_terms,
    /// Bits in comparisons of two variables.
    matched_bits,
    order_comparisons,
    /// The widest comparison of order with a constant.
    threshold_bits,
    trigger_words,
    trigger_tap_words,
    trigger_tap_bits,
    trigger_tap_flags,
    /// The rarity of its one-bit conditions on the host: the most, and in all.
    rarest_tap_bits,
    tap_rarity_bits,
    /// The fewest readers that one of the trigger's taps has in the host, by word.
    least_read_tap,
    trigger_input_distance,

    // Its own state.
    registers,
    register_bits,
    trigger_register_bits,
    flags,
    latches,
    loops,
    state_machine_bits,
    counters,
    widest_counter,
    loaded_counter_bits,
    shift_bits,
    feedback_shift_bits,
    data_bits,
    /// Bits that only a reset, or as rare an event, puts back.
    one_way_bits,
    /// Of its flags and state machines: the rarest change away from rest, and the rarest return.
    arming_bits,
    holding_bits,
    /// Of its widest counter: how seldom it steps, and how seldom it is cleared.
    counter_step_bits,
    counter_clear_bits,
    /// The highest bit of a counter that it waits for, and with the rarity of that counter's steps.
    count_bits,
    firing_bits,
    /// Whether its trigger acts on its own counter, as one that wraps or saturates does.
    trigger_steers_counter,
    /// The adders that read its widest counter: two if it counts both ways.
    counter_adders,
    unreset_share,
    /// In simulation: the bits of its registers that change in a cycle, which is the power that it burns.
    toggling_bits,
    /// The bits of its wide registers that take no data from the host.
    closed_bits,
    /// The share of its registers' bits that are the host's.
    shared_register_share,

    // The payload.
    sites,
    site_words,
    wide_sites,
    widest_site_word,
    /// The least share of a word's bits that it acts on.
    site_word_share,
    flips,
    forces,
    replacements,
    /// Sites where it gives a register its own value; where it gives one made from the ordinary value; where it gives
    /// another of the host's; and where it only supplies a value that the host chooses.
    stalls,
    alterations,
    swaps,
    supplies,
    /// Sites that are left with only a register's own value.
    left_holding,
    /// Sites whose ordinary value nothing else reads.
    splices,
    sum_sites,
    operator_sites,
    clock_sites,
    /// The most values that a choice among its sites has.
    site_choices,
    site_readers,
    /// The fewest gates from a site to a register or an output.
    gates_after_site,
    /// The rarity, within one cycle, of the rarest condition that a site reads.
    site_condition_bits,
    /// One-bit sites that stand for one bit of a bus.
    odd_bit_sites,
    /// The host's conditions that meet the trigger on equal terms: how many, and the rarest.
    peers,
    rarest_peer_bits,
    /// How rare the ordinary value's rarer state is, and whether the trigger adds to that state.
    ordinary_skew,
    adds_to_rare_state,
    payload_words,
    payload_tap_words,
    payload_tap_bits,
    payload_xors,

    // What the design loses.
    nodes,
    words,
    lost_input_bits,
    lost_output_bits,
    lost_output_share,
    lost_memories,
    lost_operators,
    lost_sums,
    lost_writable_bits,
    lost_readable_bits,
    /// Of the host's flags and state machines: those that it steers, and what they can no longer do.
    steered_machines,
    lost_states,
    lost_transitions,
    trapped_states,
    /// The host's conditions that it makes constant.
    constant_conditions,
    /// Whether it holds its own trigger from more than one place.
    trigger_readers,
    wired_share,
    xor_share,

    // Its surroundings.
    /// What its sites reach within a cycle.
    sink_words,
    sink_outputs,
    sink_output_bits,
    sink_flags,
    sink_counters,
    sink_state_machines,
    sink_data,
    sink_memories,
    reached_words,
    site_output_distance,
    /// Registers on the way from its payload back to its trigger; and to its own state.
    feedback_distance,
    feedback_share,
    /// How near the trigger's taps are to its sites by way of the host, at the least and on average.
    bypass_distance,
    mean_bypass_distance,
    /// The same for what its payload reads.
    payload_bypass_distance,
    /// How soon an output bus shows what its payload reads, without it.
    payload_tap_exposure,
    payload_tap_depth,
    /// The words behind the ordinary values.
    ordinary_words,
    /// In simulation: the shares of its sinks, of the words beyond them and of the outputs among those that move; and
    /// the sinks and the words beyond them that stand still, as they do while they wait for a feature.
    moving_sinks,
    moving_downstream,
    moving_outputs,
    still_sinks,
    still_downstream,
    /// The share of the runs in which the stillest of its sinks moves.
    stillest_sink_runs,
    /// Other candidates in the design that are built alike.
    twins,
    /// If it reaches no output: the other sorts of logic in the design that reach none. Some tools leave many.
    other_unobserved,
    /// The instances that it lies in, and the most of one that it fills.
    scopes,
    filled_scope_share,

    // Its contrast with the host.
    /// The other bits of a word that pass by a site untouched.
    bypassing_bits,
    /// How irregular the constant or mask is that it applies.
    payload_transitions,
    /// Words of which its trigger reads only a few bits; those where the bits are at neither end; the gaps between
    /// them; and those where the host steers nothing with them.
    picked_words,
    inner_picks,
    picked_runs,
    picked_data_words,
    /// The shares of the buses that it reads which the host also makes conditions of, mixes, or reads at all.
    trigger_taps_steering,
    trigger_taps_mixed,
    trigger_taps_used,
    payload_taps_mixed,
    payload_taps_used,
    widest_tapped_word,
    most_read_tap,
}
