# Calling the library, and its failures as exceptions.

library::String = ""

@enum Status::Cint ok failed out_of_memory device_fault compile_error not_positive_definite callback_failed

"A failure that the library reports."
struct FerryError <: Exception
    status::Status
    message::String
end

"Thrown by a wait, for the exception `cause` of a task's body."
struct TaskError <: Exception
    message::String
    cause::Any
    backtrace::Vector{Any}
end

Base.showerror(io::IO, failure::FerryError)::Nothing = print(io, "FerryError: ", failure.message)

function Base.showerror(io::IO, failure::TaskError)::Nothing
    print(io, "TaskError: ", failure.message)
    Base.show_backtrace(io, failure.backtrace)
    return nothing
end

const running_callbacks = Threads.Atomic{Int}(0)

# Any call may block. Meanwhile the collector can run, and other threads serve the timers and the output of callbacks.
macro native(call::Expr)
    signature, result = call.args
    name, arguments... = signature.args
    return esc(quote
        @ccall jl_enter_threaded_region()::Cvoid
        running_callbacks[] > 0 && @ccall jl_wakeup_thread((-1)::Int16)::Cvoid
        try
            @ccall gc_safe = true library.$name($(arguments...))::$result
        finally
            @ccall jl_exit_threaded_region()::Cvoid
        end
    end)
end

macro checked(call::Expr)
    return esc(:(check(@native $call::Status)))
end

"For a call whose last argument is the place for its result. Leave that out, and give its type as the call's."
macro produced(call::Expr)
    signature, type = call.args
    place = gensym()
    whole = Expr(:call, signature.args..., :($place::Ref{$type}))
    return esc(:(let $place = Ref{$type}()
        @checked $whole
        $place[]
    end))
end

function check(status::Status)::Nothing
    status == ok && return nothing
    message = unsafe_string(@ccall library.ferry_last_error()::Cstring)
    number = @ccall library.ferry_last_error_number()::Int64
    status == not_positive_definite && throw(PosDefException(number))
    caught = status == callback_failed ? exception_numbered(number) : nothing
    throw(caught === nothing ? FerryError(status, message) : TaskError(message, caught...))
end

"The structs of the C API keep their layout only within a minor version. A missing library fails at the first call."
function check_version()::Nothing
    Base.Libc.Libdl.dlopen(library; throw_error=false) === nothing && return nothing
    found, own = VersionNumber(unsafe_string(@ccall library.ferry_version()::Cstring)), pkgversion(Ferry)
    Base.thisminor(found) == Base.thisminor(own) ||
        throw(FerryError(failed, "this package is for Ferry $(own.major).$(own.minor), but $library is $found"))
    return nothing
end

"Overrides a setting such as FERRY_DEVICES."
configure(name::AbstractString, value::AbstractString)::Nothing = @checked ferry_configure(name::Cstring, value::Cstring)

const Address = Ptr{Cvoid}
const Four = NTuple{4,Int64}

four(values::Tuple, rest::Int)::Four = ntuple(d -> d <= length(values) ? Int64(values[d]) : rest, 4)

struct CView
    data::Address
    element_size::Csize_t
    number::Cint
    rank::Cint
    extents::Four
    strides::Four
end

function CView(first::Ptr{T}, extents::Tuple, strides::Tuple)::CView where {T}
    isbitstype(T) || throw(ArgumentError("Ferry moves only plain data, which $T is not"))
    number = T <: Integer ? 1 : T <: AbstractFloat ? 2 : T <: Complex{<:AbstractFloat} ? 3 : 0
    return CView(first, Base.aligned_sizeof(T), number, length(extents), four(extents, 1), four(strides, 0))
end

struct CBox
    first::Four
    last::Four
end

CBox(ranges::Tuple)::CBox = CBox(four(map(r -> first(r) - 1, ranges), 0), four(map(last, ranges), 1))
ranges_of(box::CBox, ::Val{N}) where {N} = ntuple(d -> box.first[d]+1:box.last[d], Val(N))
