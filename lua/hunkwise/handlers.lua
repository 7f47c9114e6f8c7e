-- The server's own messages to the client. docs/protocol.md describes them.
local places = require("hunkwise.places")

---@type table<string, lsp.Handler>
return {
  ["window/showDocument"] = function(err, params, context)
    if params.external then
      return vim.lsp.handlers["window/showDocument"](err, params, context)
    end
    places.show(params.uri, params.selection and params.selection.start.line)
    return { success = true }
  end,

  ["hunkwise/reviewChanged"] = function(_, params)
    local buf = places.loaded_buffer(params.uri)
    if buf then
      require("hunkwise.buffer").refresh(buf)
    end
  end,

  ["hunkwise/showDiff"] = function(_, sides)
    require("hunkwise.sides").show(sides)
  end,

  ["hunkwise/unsavedText"] = function(_, params)
    local buf = places.loaded_buffer(params.uri)
    if not buf or not vim.bo[buf].modified then
      return vim.NIL
    end
    local ending = ({ unix = "\n", dos = "\r\n", mac = "\r" })[vim.bo[buf].fileformat]
    local text = table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, true), ending)
    return text .. (vim.bo[buf].endofline and ending or "")
  end,
}
