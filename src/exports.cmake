# The symbols of the C++ libraries. cmake/exports.cmake has the functions.

set(errors compile_error device_fault error out_of_memory task_cancelled)
ferry_export(ferry PUBLIC ferry
  advise backends buffer completion configure device device_scope devices event file flow host host_topology launch
  location_of make_emulated_device opencl pin place prefetch profiler_range program queue rank_set recording settings
  task_group to_string version view_list)
ferry_export(ferry PUBLIC typeinfo?for?ferry ${errors})
ferry_export(ferry PUBLIC typeinfo?name?for?ferry ${errors})
# What the templates of the public headers call.
ferry_export(ferry PUBLIC ferry::detail
  allocate_storage attachment await_arrival blocks_of box_of capture_pause check_result children_of_this_task
  choose_strides collect copy copy_elements count_indices cuda_runtime_copy detach_this_task end_loan enqueue file_block
  fill fill_elements first_device_for fit_team fixed_pieces flattened grid_for_each grid_for_reduction grid_for_scan
  grid_for_strips has_arrived home_of is_contiguous is_open join_group kernel_capture layout_of make_periodic
  most_blocks_across name_of native_context native_event native_ordinal native_queue or_nothing owner_of pitch_for
  pitched_size place_on_rank read_element reciprocal retyped row_offsets share_parts share_teams stand_in_for submit
  submit_file_tasks submit_loop task_heading team_shape throw_bad_index throw_bad_slice throw_barrier_in_inner_loop
  throw_cannot_convert throw_cannot_resize throw_foreign_scratch throw_kernel_cannot_run throw_launch_failure
  throw_library_failure throw_negative_extent throw_not_on_host throw_short_leading_dimension vendor_device
  vendor_device_with workspace_of wrap_event wrap_queue wrap_storage)
ferry_export(ferry PRIVATE ferry::detail
  await_quietly await_unknown_queues await_work_on build_program chunked_transfer copy_on_host current_configuration
  data_owner describe distributor::require_link do_on_all_ranks draft file_transfer fill_on_host flow_state flow_trace
  forget_location gather_numbers graph::owns_this_thread graph_trace::add_worker handover_desk host_executor
  idle_workers::wake_all is_empty live_pins load_module locate location make_ledger memory_share milestone node_devices
  on_spare_queue owner_map parent_views pattern progress ranks_on recorder_of refuse_in_host_call
  refuse_in_host_call_or_capture regions_of remember_location running_task shape_of shape_text share_elements size_text
  start_of_run stated_tile stored_task submission::submit task_context this_node_seat thread_rank_scope
  throw_compile_error transfer vendor_devices)
ferry_export(ferry PRIVATE C ferry_copy_blas_threshold)
# libstdc++ counts there who waits on an atomic, and two counts would lose wake-ups.
ferry_export(ferry PRIVATE std::__detail __waiter_pool_base::_S_for)

if(FERRY_HAS_BLAS)
  ferry_export(ferry_blas PUBLIC ferry::blas cg choose_cg_tiling not_positive_definite)
  ferry_export(ferry_blas PUBLIC typeinfo?for?ferry::blas not_converged not_positive_definite)
  ferry_export(ferry_blas PUBLIC typeinfo?name?for?ferry::blas not_converged not_positive_definite)
  ferry_export(ferry_blas PUBLIC ferry::blas::detail
    choose_dense_tiling choose_sparse_tiling combine_vectors make_pattern measure_vector multiply_sparse
    multiply_vectors rows_of_packed submit_dense submit_packing)
endif()

ferry_export(ferry_cluster PUBLIC ferry::cluster
  channel complete_after detail::require_threaded_mpi ranks run_thread_ranks to_string)

if(FERRY_HAS_MPI)
  ferry_export(ferry_mpi PUBLIC ferry::mpi
    any_request barrier comm_view environment group_view ibarrier improbe info_view iprobe make_info message mprobe probe
    provided_threading route_of send_space session status)
  ferry_export(ferry_mpi PUBLIC typeinfo?for?ferry::mpi error)
  ferry_export(ferry_mpi PUBLIC typeinfo?name?for?ferry::mpi error)
  ferry_export(ferry_mpi PUBLIC ferry::mpi::detail
    cached_type discard end_job exchange location_of operand ranks_if_clear receive repeater request_list route_of run
    send send_blocks start start_exchange start_receive start_send throw_already_started throw_bad_key
    throw_bcast_into_const throw_call_failure throw_empty_request throw_no_rows_to_rebuild throw_number_does_not_fit)
  ferry_export(ferry_mpi PRIVATE ferry::mpi::detail
    at_end_of_mpi facts_about is_running largest_count throw_mpi_error waiting_room::occupants world_has_started)
endif()
