# Tasks, and what their bodies get.

@enum Mode::Cint read_mode write_mode update_mode commute_mode

struct Access{A<:Union{Data,Block}}
    to::A
    mode::Mode
    halo::Union{Int,Nothing}
end

"In a loop, `halo` limits each piece to its own indices and that many around them."
reads(block::Union{Data,Block}; halo::Union{Int,Nothing}=nothing)::Access = Access(block, read_mode, halo)
writes(block::Union{Data,Block})::Access = Access(block, write_mode, nothing)
updates(block::Union{Data,Block})::Access = Access(block, update_mode, nothing)
commutes(block::Union{Data,Block})::Access = Access(block, commute_mode, nothing)

struct CAccess
    data::Address
    mode::Mode
    has_halo::Cint
    halo::Int64
end

function with_accesses(use::Function, flow::Flow, accesses::Tuple, blocks::Tuple)::Nothing
    with_slices(flow, blocks...) do slices...
        plain = CAccess[CAccess(slice, each.mode, each.halo !== nothing, something(each.halo, 0))
                        for (slice, each) in zip(slices, accesses)]
        GC.@preserve plain use(pointer(plain))
    end
end

"All that a body needs to know of a block. It does not keep the data alive."
struct Form{T,N}
    dropped::NTuple{N,Bool}
end

Form(data::Data{T}) where {T} = Form{T,length(parentindices(data.part))}(map(i -> i isa Int, parentindices(data.part)))

function on_device(::Form{T,N}, given::CView, owner::Handle, on::Device)::DeviceArray{T,N} where {T,N}
    return DeviceArray(owner, on, Ptr{T}(given.data), given.extents[1:N], given.strides[1:N])
end

"A view of an `Array`, since Julia's own BLAS takes no other kind of block."
function on_host(::Form{T,N}, given::CView)::SubArray{T,N} where {T,N}
    dims, strides = given.extents[1:N], given.strides[1:N]
    padded = ntuple(d -> d == N || prod(dims[d+1:N]) <= 1 || 0 in dims ? dims[d] : strides[d+1] ÷ strides[d], N)
    0 in dims || all(d -> dims[d] == 1 || strides[d] == prod(padded[1:d-1]), 1:N) ||
        error("a block of the size $dims with the strides $strides is not column-major")
    return view(unsafe_wrap(Array, Ptr{T}(given.data), padded), map(n -> 1:n, dims)...)
end

without_dropped(form::Form, block::Any) = any(form.dropped) ? view(block, map(d -> d ? 1 : (:), form.dropped)...) : block

"Calls `use(queue, views)`. Afterwards neither can be used."
function with_device_views(use::Function, forms::Tuple, address::Address, views::Ptr{CView})::Nothing
    queue = Queue(borrowed(address))
    try
        use(queue, ntuple(i -> on_device(forms[i], unsafe_load(views, i), queue.handle, device(queue)), length(forms)))
    finally
        free!(queue.handle)
    end
    return nothing
end

host_views(forms::Tuple, views::Ptr{CView})::Tuple = ntuple(i -> on_host(forms[i], unsafe_load(views, i)), length(forms))

struct Bodies{Forms<:Tuple,OnHost,OnQueue}
    forms::Forms
    host::OnHost
    queue::OnQueue
end

(task::Bodies)(views::Ptr{CView}) = task.host(map(without_dropped, task.forms, host_views(task.forms, views))...)

function (task::Bodies)(address::Address, views::Ptr{CView})::Nothing
    with_device_views(task.forms, address, views) do queue, blocks
        task.queue(queue, map(without_dropped, task.forms, blocks)...)
    end
end

struct CTask
    label::Ptr{UInt8}
    accesses::Ptr{CAccess}
    access_count::Csize_t
    host_body::Address
    queue_body::Address
    context::Address
    release::Address
    devices::Ptr{Device}
    device_count::Csize_t
    priority::Int64
end

const Body = Union{Function,Nothing}

"""
    submit!(f, flow, accesses...; label, priority)
    submit!(flow, accesses...; host, queue, on, label, priority)

Submits a task. `f` or `host` gets a Julia array for each access. `queue` gets a queue and then device arrays, enqueues
work and does not wait. With both, the flow chooses.
"""
function submit!(flow::Flow, accesses::Access...; host::Body=nothing, queue::Body=nothing,
                 on::Union{Device,Vector{Device}}=Device[], label::String="task", priority::Int=0)::Nothing
    blocks, places = map(each -> adopt(flow, each.to), accesses), Device[on;]
    bodies = Bodies(map(Form, blocks), host, queue)
    host_body = host === nothing ? C_NULL : @cfunction(call_back, Cint, (Address, Ptr{CView}))
    queue_body = queue === nothing ? C_NULL : @cfunction(call_back, Cint, (Address, Address, Ptr{CView}))
    GC.@preserve flow label places with_accesses(flow, accesses, blocks) do plain
        address = Base.unsafe_convert(Address, flow.handle)
        task = CTask(pointer(label), plain, length(accesses), host_body, queue_body, context_for(bodies), releaser(),
                     pointer(places), length(places), priority)
        @checked ferry_submit(address::Address, task::Ref{CTask})
    end
end

submit!(body::Function, flow::Flow, accesses::Access...; options...)::Nothing = submit!(flow, accesses...; host=body, options...)

"""
    submit!(flow, kernel, grid, arguments...; on, label, priority)

Submits a task that launches the kernel. Each access among the arguments becomes a view.
"""
function submit!(flow::Flow, kernel::Kernel, grid::AnyGrid, arguments...;
                 on::Union{Device,Vector{Device}}=filter(each -> runs_on(kernel.program, each), flow.devices),
                 label::String=kernel.name, options...)::Nothing
    on == Device[] && throw(ArgumentError("none of the flow's devices can run the kernel $(kernel.name)"))
    others = map(each -> each isa Access ? nothing : each, arguments)
    function enqueue(queue::Queue, blocks...)::Nothing
        rest = Iterators.Stateful(blocks)
        launch(queue, kernel, grid, map(each -> each === nothing ? popfirst!(rest) : each, others)...)
    end
    submit!(flow, filter(each -> each isa Access, arguments)...; queue=enqueue, on, label, options...)
end
