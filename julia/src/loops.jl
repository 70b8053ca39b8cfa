# Loops that are split between cores and devices.

"What a piece of a loop has of an array, under that array's own indices. `view` gives a block of it as usual."
struct Window{A,N}
    block::A
    offsets::Dims{N}
end

local_index(window::Window{A,N}, index::CartesianIndex{N}) where {A,N} = index - CartesianIndex(window.offsets)

Base.@propagate_inbounds function Base.getindex(window::Window, indices...)
    return window.block[local_index(window, CartesianIndex(indices...))]
end

Base.@propagate_inbounds function Base.setindex!(window::Window, value::Any, indices...)
    return window.block[local_index(window, CartesianIndex(indices...))] = value
end

function Base.view(window::Window{A,N}, ranges::Vararg{AbstractUnitRange,N}) where {A,N}
    return view(window.block, map(.-, ranges, window.offsets)...)
end
Base.view(window::Window, piece::CartesianIndices) = view(window, piece.indices...)

struct LoopBodies{N,Forms<:Tuple,OnHost,OnQueue}
    rank::Val{N}
    forms::Forms
    host::OnHost
    queue::OnQueue
end

function (loop::LoopBodies)(address::Address, box::Ptr{CBox}, views::Ptr{CView}, bounds::Ptr{CBox})::Nothing
    piece = CartesianIndices(ranges_of(unsafe_load(box), loop.rank))
    windows(blocks) = ntuple(i -> Window(blocks[i], unsafe_load(bounds, i).first[1:ndims(blocks[i])]), length(blocks))
    if loop.host !== nothing && device(Queue(borrowed(address))) == host()
        loop.host(piece, windows(host_views(loop.forms, views))...)
    else
        with_device_views((queue, blocks) -> loop.queue(queue, piece, windows(blocks)...), loop.forms, address, views)
    end
    return nothing
end

struct CLoop
    label::Ptr{UInt8}
    accesses::Ptr{CAccess}
    access_count::Csize_t
    body::Address
    context::Address
    release::Address
    devices::Ptr{Device}
    device_count::Csize_t
    rank::Int64
    space::CBox
    host_percent::Float64
    grain::Int64
end

"""
    for_each_piece!(flow, space, accesses...; host, queue, host_percent, grain, label)

Submits a loop over a range or over `CartesianIndices`, in pieces. `host(piece, windows...)` runs one on a core, and
`queue(queue, piece, windows...)` enqueues one on a device. With both, `host_percent` of the indices go to the cores; by
default measured speed decides.
"""
function for_each_piece!(flow::Flow, space::CartesianIndices{N,<:NTuple{N,AbstractUnitRange}}, accesses::Access...;
                   host::Body=nothing, queue::Body=nothing, host_percent::Real=-1, grain::Int=0,
                   label::String="loop")::Nothing where {N}
    blocks = map(each -> adopt(flow, each.to), accesses)
    bodies = LoopBodies(Val(N), map(Form, blocks), host, queue)
    host === queue === nothing && throw(ArgumentError("a loop needs a host body or a queue body"))
    any(form -> any(form.dropped), bodies.forms) && throw(ArgumentError("the blocks of a loop keep all their dimensions"))
    share = queue === nothing ? 100.0 : host === nothing ? 0.0 : Float64(host_percent)
    body = @cfunction(call_back, Cint, (Address, Address, Ptr{CBox}, Ptr{CView}, Ptr{CBox}))
    GC.@preserve flow label with_accesses(flow, accesses, blocks) do plain
        address = Base.unsafe_convert(Address, flow.handle)
        loop = CLoop(pointer(label), plain, length(accesses), body, context_for(bodies), releaser(), C_NULL, 0, N,
                     CBox(space.indices), share, grain)
        @checked ferry_submit_loop(address::Address, loop::Ref{CLoop})
    end
end

function for_each_piece!(flow::Flow, space::AbstractUnitRange, accesses::Access...; options...)::Nothing
    for_each_piece!(flow, CartesianIndices((space,)), accesses...; options...)
end
