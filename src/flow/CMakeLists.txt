target_sources(ferry PRIVATE
  adoption.cpp data_owner.cpp engine.cpp flow.cpp flow_state.cpp flow_state_ends.cpp flow_state_loans.cpp
  flow_state_memory.cpp flow_state_ranks.cpp flow_state_waits.cpp
  loan_book.cpp place.cpp queue_loans.cpp task_heading.cpp view_list.cpp
  front/aliases.cpp front/attach.cpp front/fetch.cpp front/shortcut.cpp front/stored_task.cpp front/submission.cpp
  front/submission_ranks.cpp front/temporaries.cpp
  graph/draft.cpp graph/failure_log.cpp graph/graph.cpp graph/graph_window.cpp graph/progress.cpp
  plan/arena.cpp plan/coherence.cpp plan/data_shape.cpp plan/data_state.cpp plan/device_space.cpp plan/flat_shape.cpp
  plan/footprint.cpp plan/instance.cpp plan/open_groups.cpp plan/placement.cpp plan/planner.cpp plan/planner_groups.cpp
  plan/planner_hints.cpp plan/planner_loans.cpp plan/planner_messages.cpp
  plan/planner_stretches.cpp plan/wide_reads.cpp
  replay/bound_stretch.cpp replay/recording_state.cpp replay/stretch.cpp replay/stretch_analysis.cpp
  replay/routed_replays.cpp replay/step_list.cpp replay/stretch_inputs.cpp replay/temporary_pool.cpp
  run/device_executor.cpp run/exclusions.cpp run/host_executor.cpp run/idle_workers.cpp run/lane.cpp run/lane_choice.cpp
  run/library_threads.cpp)

ferry_add_folders(check files loops ranks structure trace)
