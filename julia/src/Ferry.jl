"Devices, arrays, source kernels and flows of tasks, over Ferry's C API. docs/languages.md is the manual."
module Ferry

using LinearAlgebra: LinearAlgebra, PosDefException

export FerryError, TaskError, free!
export Device, Queue, Event, host, devices, device, record, wait_for, seconds_since
export DeviceArray, JaggedArray
export Program, Kernel, Grid, LocalMemory, ByPointer, launch, runs_on
export Flow, Data, adopt, reads, writes, updates, commutes, submit!, for_each_piece!, wait_for_tasks
public configure, info

include("calls.jl")
include("handles.jl")
include("callbacks.jl")
include("devices.jl")
include("arrays.jl")
include("jagged.jl")
include("kernels.jl")
include("flows.jl")
include("tasks.jl")
include("loops.jl")
include("algebra.jl")

function __init__()::Nothing
    global library = get(ENV, "FERRY_LIBRARY", "libferry_c")
    get!(ENV, "POCL_SIGFPE_HANDLER", "0")  # it would take Julia's DivideError
    check_version()
    atexit(finish_all)
    return nothing
end

end
