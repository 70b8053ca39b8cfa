# Who frees what the library has made, and when.

"""
Owns one object of the library. Destroying that may wait for tasks, which a finalizer must not do: it could be running
within one of them. So a finalizer only notes the object, and the next call that makes one destroys it.
"""
mutable struct Handle
    @atomic address::Address
    const destroy::Function
end

const forgotten = Handle[]
const forgotten_lock = Threads.SpinLock()
"Flows and queues, whose callbacks must not outlive Julia."
const at_work = WeakKeyDict{Handle,Nothing}()

borrowed(address::Address)::Handle = Handle(address, Returns(nothing))

function owned(make::Function, destroy::Function; works::Bool=false)::Handle
    free_forgotten()
    handle = Handle(make(), destroy)
    works && (at_work[handle] = nothing)
    return finalizer(each -> is_freed(each) || @lock(forgotten_lock, push!(forgotten, each)), handle)
end

is_freed(handle::Handle)::Bool = (@atomic handle.address) == C_NULL

Base.cconvert(::Type{Address}, handle::Handle)::Handle = handle

function Base.unsafe_convert(::Type{Address}, handle::Handle)::Address
    address = @atomic handle.address
    address == C_NULL && throw(ArgumentError("the object has been freed, or belongs to a task that has ended"))
    return address
end

"Frees an object at once. Freeing it again does nothing, and using it throws."
function free!(handle::Handle)::Nothing
    address = @atomicswap handle.address = C_NULL
    address == C_NULL || handle.destroy(address)
    return nothing
end

function free_or_warn(handle::Handle)::Nothing
    try
        free!(handle)
    catch failure
        @warn "A flow that nobody waited for has failed" exception = failure
    end
    return nothing
end

function free_forgotten()::Nothing
    in_callback() && return nothing
    foreach(free_or_warn, @lock(forgotten_lock, splice!(forgotten, eachindex(forgotten))))
end

function finish_all()::Nothing
    in_callback() && return nothing
    foreach(free_or_warn, collect(keys(at_work)))
    free_forgotten()
end
